import { once } from "node:events";
import { request as httpRequest, type Agent, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { getProxyForUrl } from "proxy-from-env";

export interface WebOptions {
  /** Whether to check the server's certificate. */
  readonly verify: boolean;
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
    url = new URL(headers.location, url);
  }
  throw new Error(`the server redirected more than ${MAX_REDIRECTS} times`);
}

async function send(method: string, url: URL, { verify, signal }: WebOptions): Promise<IncomingMessage> {
  const headers = { "User-Agent": "terraform-provider-proxmox", "Accept-Encoding": "identity" };
  const settings = {
    method,
    headers,
    signal,
    timeout: IDLE_MS,
    rejectUnauthorized: verify,
    agent: await agentFor(url),
  };
  const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, settings);
  request.on("timeout", () => request.destroy(new Error(`the server was silent for ${IDLE_MS / 1000} s`)));
  // Once there is an answer, its stream reports the errors.
  request.on("error", () => {}).end();
  const [response] = (await once(request, "response")) as [IncomingMessage];
  return response;
}

async function agentFor(url: URL): Promise<Agent | false> {
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  const proxy = isLoopback ? "" : getProxyForUrl(url.href);
  if (proxy === "") return false;
  if (url.protocol === "https:") return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy);
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy);
}
