import { request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { request as httpsRequest } from "node:https";
import { Readable } from "node:stream";
import { checkServerIdentity, TLSSocket } from "node:tls";

const MAX_REDIRECTS = 20;

/** An answer from a web server, after any redirects. */
export interface WebAnswer {
  readonly status: number;
  readonly reason: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

/** Why there was no answer from `url`. */
export class WebFailure extends Error {
  constructor(
    readonly kind: "unresolved" | "refused" | "untrusted" | "wrong-name" | "redirects",
    readonly url: URL,
  ) {
    super(`${url.href}: ${kind}`);
  }

  get hostAndPort(): string {
    return `${this.url.hostname}:${this.url.port || (this.url.protocol === "https:" ? 443 : 80)}`;
  }
}

function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

/** The web as the nodes see it: this machine's loopback addresses and whatever is mapped onto them. No other name resolves. */
export class Web {
  readonly #prefixes = new Map<string, string>();
  readonly #files = new Map<string, Uint8Array>();
  readonly #closing = new AbortController();

  /** Serves `target` at `url` if it is bytes; otherwise fetches URLs that begin with `url` from the loopback URL `target`. */
  map(url: string, target: string | Uint8Array): void {
    if (typeof target !== "string") this.#files.set(new URL(url).href, target);
    else if (isLoopback(new URL(target))) this.#prefixes.set(new URL(url).href, new URL(target).href);
    else throw new Error(`The simulator fetches from loopback addresses only, not from ${target}.`);
  }

  /** Follows redirects. Throws a `WebFailure`. */
  async fetch(method: "GET" | "HEAD", address: string, verify: boolean): Promise<WebAnswer> {
    let url = new URL(address);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const answer = await this.#fetchOnce(method, url, verify);
      const { location } = answer.headers;
      if (answer.status < 300 || answer.status >= 400 || !location) return answer;
      answer.body.destroy();
      url = new URL(location, url);
    }
    throw new WebFailure("redirects", url);
  }

  /** Ends all transfers. */
  close(): void {
    this.#closing.abort();
  }

  async #fetchOnce(method: string, url: URL, verify: boolean): Promise<WebAnswer> {
    const bytes = this.#files.get(url.href);
    if (bytes) {
      const headers = { "content-length": String(bytes.length), "content-type": "application/octet-stream" };
      return { status: 200, reason: "OK", headers, body: Readable.from([bytes]) };
    }
    const [prefix, replacement] = [...this.#prefixes].findLast(([from]) => url.href.startsWith(from)) ?? ["", ""];
    const target = new URL(replacement + url.href.slice(prefix.length));
    if (!isLoopback(target) || !/^https?:$/.test(target.protocol)) throw new WebFailure("unresolved", url);

    return new Promise((resolve, reject) => {
      // The certificate is judged below, because Proxmox words a wrong name and an unknown issuer differently.
      const options = { method, agent: false, rejectUnauthorized: false, signal: this.#closing.signal };
      const request = (target.protocol === "https:" ? httpsRequest : httpRequest)(target, options, (body) => {
        const { socket, statusCode = 0, statusMessage = "", headers } = body;
        if (verify && socket instanceof TLSSocket && !socket.authorized) {
          const wrongName = checkServerIdentity(url.hostname, socket.getPeerCertificate());
          reject(new WebFailure(wrongName ? "wrong-name" : "untrusted", url));
          request.destroy();
        } else {
          resolve({ status: statusCode, reason: statusMessage, headers, body });
        }
      });
      request.on("error", () => reject(new WebFailure("refused", url))).end();
    });
  }
}
