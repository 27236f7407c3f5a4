import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { BlockList, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { PveError } from "../errors/error.js";
import type { ClientOptions } from "../options.js";
import { addressOf } from "./endpoint.js";

/** The proxy for `target`, by the rules that Go programs such as Terraform follow. Loopback is never proxied. */
export function findProxy(target: URL, env: NonNullable<ClientOptions["env"]>): URL | undefined {
  const setting = (env.HTTPS_PROXY || env.https_proxy || "").trim();
  const exceptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(/[\s,]+/);
  if (setting === "" || ["localhost", "127.0.0.0/8", "::1", ...exceptions].some((entry) => covers(entry, target))) {
    return undefined;
  }
  const text = setting.includes("://") ? setting : `http://${setting}`;
  if (!/^https?:/i.test(text) || !URL.canParse(text)) {
    throw new PveError("invalid_argument", "HTTPS_PROXY must be an http or https URL.");
  }
  return new URL(text);
}

function covers(entry: string, target: URL): boolean {
  if (entry === "*") return true;
  const { host, port } = addressOf(target);
  const [, name = entry, onlyPort] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (name === "" || (onlyPort !== undefined && Number(onlyPort) !== port)) return false;
  if (isIP(host)) return inNetwork(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(address: string, network: string): boolean {
  const [, base = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(network) ?? [];
  const [family, width] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const prefix = Number(bits ?? width);
  if (isIP(base) !== isIP(address) || prefix > width) return false;
  const list = new BlockList();
  list.addSubnet(base, prefix, family);
  return list.check(address, family);
}

/** Opens a tunnel to `target` with CONNECT. */
export function openTunnel(proxy: URL, target: URL, signal: AbortSignal): Promise<Socket> {
  const authority = `${target.hostname}:${addressOf(target).port}`;
  const login = Buffer.from(`${unescape(proxy.username)}:${unescape(proxy.password)}`).toString("base64");
  const headers = { Host: authority, ...(proxy.username ? { "Proxy-Authorization": `Basic ${login}` } : {}) };
  const request = proxy.protocol === "https:" ? httpsRequest : httpRequest;
  return new Promise((resolve, reject) => {
    request({ ...addressOf(proxy), method: "CONNECT", path: authority, headers, agent: false, signal })
      .on("error", reject)
      .on("connect", (response, socket) => {
        if (response.statusCode === 200) return resolve(socket);
        socket.destroy();
        reject(new Error(`it answered ${response.statusCode}`));
      })
      .end();
  });
}
