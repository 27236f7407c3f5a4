import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import type { Json, Part, Step } from "./recording.js";

export interface Answer {
  status: number;
  reason: string;
  /** Null if the answer was not JSON. */
  body: Json;
  rawBody?: string;
}

type Request = Pick<Step, "method" | "path" | "params" | "encoding" | "parts">;

/** As long as the recorder's, because a misplaced part makes the boundary a piece of the stored file. */
const boundary = "-".repeat(19) + "boundary";

function form(params: Step["params"]): string {
  const pairs = Object.entries(params).flatMap(([name, value]) => [value].flat().map((item) => [name, String(item)]));
  return new URLSearchParams(pairs).toString();
}

function multipart(parts: Part[]): Buffer {
  const pieces = parts.flatMap((part) => [
    `--${boundary}\r\nContent-Disposition: form-data; name="${part.name}"`,
    ...("value" in part
      ? [`\r\n\r\n${part.value}`]
      : [
          `; filename="${part.filename}"\r\nContent-Type: application/octet-stream\r\n\r\n`,
          Buffer.from(part.base64, "base64"),
        ]),
    "\r\n",
  ]);
  return Buffer.concat([...pieces, `--${boundary}--\r\n`].map((piece) => Buffer.from(piece)));
}

function encode({ method, params, parts = [], ...step }: Request): { query: string; type?: string; body?: Buffer } {
  const encoding = step.encoding ?? (method === "GET" || method === "DELETE" ? "query" : "form");
  if (encoding === "query") return { query: form(params) };
  if (encoding === "json") return { query: "", type: "application/json", body: Buffer.from(JSON.stringify(params)) };
  if (encoding.startsWith("form"))
    return { query: "", type: "application/x-www-form-urlencoded", body: Buffer.from(form(params)) };
  return { query: form(params), type: `multipart/form-data; boundary=${boundary}`, body: multipart(parts) };
}

/** A plain HTTPS client that sends steps as they were recorded. */
export class Wire {
  readonly #agent: Agent;

  constructor(ca: string) {
    this.#agent = new Agent({ ca, keepAlive: true });
  }

  send(endpoint: string, step: Request, credentials: Record<string, string>): Promise<Answer> {
    const { query, type, body = Buffer.alloc(0) } = encode(step);
    const framing = step.encoding?.endsWith("-chunked")
      ? { "Transfer-Encoding": "chunked" }
      : { "Content-Length": body.length };
    const headers = { ...credentials, ...(type && { "Content-Type": type, ...framing }) };
    const path = `/api2/json${step.path}${query && `?${query}`}`;
    return new Promise((resolve, reject) => {
      request(endpoint, { method: step.method, path, headers, agent: this.#agent }, (response) => {
        const head = {
          status: response.statusCode ?? 0,
          reason: Buffer.from(response.statusMessage ?? "", "latin1").toString(),
        };
        const isJson = response.headers["content-type"]?.includes("json");
        text(response).then(
          (raw) => resolve(isJson ? { ...head, body: JSON.parse(raw) } : { ...head, body: null, rawBody: raw }),
          reject,
        );
      })
        .on("error", reject)
        .end(body);
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
