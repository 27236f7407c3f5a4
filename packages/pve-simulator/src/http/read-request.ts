import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import { text } from "node:stream/consumers";
import type { ApiRequest } from "../api/exchange.js";
import { HttpError } from "../core/errors.js";
import type { RawParams } from "../schema/verify.js";

const prefix = "/api2/json";
const bodyLimit = 512 * 1024;
const headerLimit = 64;

const unsupported = (reason: string): HttpError => new HttpError(501, reason, reason);

/** Reads a request, and refuses what Proxmox's HTTP server does before it looks at the path. */
export async function readRequest(message: IncomingMessage, via: string): Promise<ApiRequest> {
  const { method = "", url = "", headers } = message;
  if (!["GET", "POST", "PUT", "DELETE"].includes(method)) throw new HttpError(501, `method '${method}' not available`);
  if (message.rawHeaders.length / 2 >= headerLimit) throw new HttpError(431, "Request Header Fields Too Large");
  if (headers["transfer-encoding"] !== undefined) throw unsupported("chunked transfer encoding not supported");

  const [, fullPath = "", query = ""] = /^([^?]*)\??(.*)$/.exec(url) ?? [];
  if (!`${fullPath}/`.startsWith(`${prefix}/`)) throw new HttpError(500, `no such file '${fullPath}'`);
  const request = { via, method, headers, path: unescape(fullPath.slice(prefix.length)), params: parseForm(query) };

  const length = Number(headers["content-length"] ?? 0);
  const [type = ""] = (headers["content-type"] ?? "").split(/\s*;/);
  const hasBody = method === "POST" || method === "PUT";
  if (length === 0 && !(hasBody && type === "application/json")) return request;
  if (!hasBody) throw unsupported(`Unexpected content for method '${method}'`);
  if (type === "multipart/form-data") return { ...request, upload: message };
  if (!["", "application/x-www-form-urlencoded", "application/json"].includes(type)) {
    throw new HttpError(506, `upload 'Content-Type '${type}' not implemented`);
  }
  if (length > bodyLimit) throw unsupported("for data too large");
  const body = await text(message);
  return {
    ...request,
    params: { ...(type === "application/json" ? parseJson(body) : parseForm(body)), ...request.params },
  };
}

/** Proxmox also ends a pair at a bare `;`, and a value at a second `=`. */
function parseForm(form: string): RawParams {
  const params = new Map<string, string | string[] | null>();
  for (const pair of form.split(/[&;]/).filter((part) => part !== "")) {
    const [name = "", value] = pair.split("=").map((part) => unescape(part.replaceAll("+", " ")));
    const earlier = params.get(name) ?? null;
    params.set(name, value === undefined ? null : earlier === null ? value : [earlier, value].flat());
  }
  return Object.fromEntries(params);
}

function parseJson(body: string): RawParams {
  try {
    const value: unknown = JSON.parse(body);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return { ...value };
  } catch {
    // Refused below, like JSON that is not an object.
  }
  const reason = "malformed JSON string, neither tag, array, object, number, string or atom";
  throw new HttpError(500, reason, reason);
}
