import { once } from "node:events";
import { request as httpRequest, type Agent, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Checksum } from "@terramox/pve-client";
import { getProxyForUrl } from "proxy-from-env";
import { isUrl } from "../names.js";

export interface WebOptions {
  /** Whether to check the server's certificate. */
  readonly verify: boolean;
  /** Of the source as it is, packed or not. The caller checks it, so with one any way to the bytes will do. */
  readonly checksum?: Checksum | undefined;
  readonly signal: AbortSignal;
}

const MAX_REDIRECTS = 10;
const IDLE_MS = 60_000;

/** Follows redirects and gives a 200 answer, with its bytes as the server stores them. Errors never quote the URL. */
export async function fetchUrl(method: "GET" | "HEAD", address: string, options: WebOptions): Promise<IncomingMessage> {
  let url = new URL(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await send(method, url, options);
    const { statusCode = 0, statusMessage, headers } = response;
    if (statusCode === 200) return response;
    response.destroy();
    if (![301, 302, 303, 307, 308].includes(statusCode) || headers.location === undefined) {
      throw new Error(`the server answered ${statusCode} ${statusMessage}`);
    }
    // A login stays with relative redirects only, so it never reaches another host.
    const next = new URL(headers.location, url);
    if (url.protocol === "https:" && next.protocol !== "https:" && options.verify && !options.checksum) {
      throw new Error(`the server redirected from https to plain http at ${next.host}. Set checksum to allow that`);
    }
    url = next;
  }
  throw new Error(`the server redirected more than ${MAX_REDIRECTS} times`);
}

async function send(method: string, url: URL, { verify, signal }: WebOptions): Promise<IncomingMessage> {
  const proxy = proxyFor(url);
  // A request has no socket until its proxy answers, and notices neither its signal nor its timeout before then.
  const tunnel = new AbortController();
  const settings = {
    method,
    headers: { "User-Agent": "terraform-provider-proxmox", "Accept-Encoding": "identity" },
    signal,
    timeout: IDLE_MS,
    rejectUnauthorized: verify,
    agent: proxy ? await agentFor(url, proxy, tunnel.signal) : false,
  };
  const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, settings);
  request.on("timeout", () => request.destroy(new Error(`the server was silent for ${IDLE_MS / 1000} s`)));
  // Once there is an answer, its stream reports the errors.
  request.on("error", () => {}).end();
  const timer = proxy && setTimeout(() => tunnel.abort(), IDLE_MS);
  try {
    const [response] = (await once(request, "response", { signal })) as [IncomingMessage];
    return response;
  } catch (cause) {
    if (!tunnel.signal.aborted) throw cause;
    throw new Error(`no answer came through the proxy ${proxy?.host} within ${IDLE_MS / 1000} s`, { cause });
  } finally {
    clearTimeout(timer);
    if (signal.aborted) tunnel.abort();
  }
}

function proxyFor(url: URL): URL | undefined {
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  const found = isLoopback ? "" : getProxyForUrl(url.href);
  if (found === "") return undefined;
  // The library gives a bare host:port the scheme of the target. Terraform and the API client take it as http.
  const proxy = Object.values(process.env).includes(found) ? found : found.replace(/^https:/, "http:");
  if (isUrl(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw new Error(
    `the proxy in ${url.protocol.slice(0, -1).toUpperCase()}_PROXY or ALL_PROXY must be an http or https URL`,
  );
}

async function agentFor(url: URL, proxy: URL, signal: AbortSignal): Promise<Agent> {
  if (url.protocol === "https:") return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { signal });
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { signal });
}
