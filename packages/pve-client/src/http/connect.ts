import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { isPveError, messageOf, PveError } from "../errors/error.js";
import type { TlsOptions } from "../options.js";
import { addressOf } from "./endpoint.js";
import type { TransportOptions } from "./exchange.js";

const VERSIONS = { "1.0": "TLSv1", "1.1": "TLSv1.1", "1.2": "TLSv1.2", "1.3": "TLSv1.3" } as const;

/** Gives a socket whose certificate has passed every check, so nothing can be written to any other. */
export type Connector = (signal: AbortSignal) => Promise<TLSSocket>;

export function createConnector({ endpoint, tls, env, connectTimeoutMs }: TransportOptions): Connector {
  const { host, port } = addressOf(endpoint);
  const context = { ca: tls.ca, minVersion: VERSIONS[tls.minVersion ?? "1.2"] };
  let secureContext: SecureContext | undefined;

  async function tunnel(signal: AbortSignal): Promise<Socket | undefined> {
    if (!env.HTTPS_PROXY && !env.https_proxy) return undefined;
    const { findProxy, openTunnel } = await import("./proxy.js");
    const proxy = findProxy(endpoint, env);
    if (!proxy) return undefined;
    return openTunnel(proxy, endpoint, signal).catch((cause: unknown) => {
      const problem = signal.aborted ? `no answer within ${connectTimeoutMs / 1000} s` : messageOf(cause);
      throw new PveError("unreachable", `Cannot reach ${endpoint.host} through the proxy ${proxy.host}: ${problem}`, {
        cause,
      });
    });
  }

  return async (cancelled) => {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, connectTimeoutMs);
    cancelled.addEventListener("abort", abort);
    let socket: TLSSocket | undefined;
    try {
      secureContext ??= createSecureContext(context);
      const servername = isIP(host) ? undefined : host;
      // `verify` does the rejecting, so that its error can name the certificate.
      const options = { ...context, secureContext, host, port, servername, rejectUnauthorized: false };
      socket = connect({ ...options, socket: await tunnel(stop.signal) });
      await once(socket, "secureConnect", { signal: stop.signal });
      verify(socket, tls, endpoint);
      return socket.setNoDelay(true);
    } catch (error) {
      socket?.on("error", () => {}).destroy();
      if (isPveError(error)) throw error;
      if (!stop.signal.aborted) throw connectionError(error, endpoint);
      throw new PveError(
        "unreachable",
        `Cannot connect to ${endpoint.host}: no answer within ${connectTimeoutMs / 1000} s`,
      );
    } finally {
      clearTimeout(timer);
      cancelled.removeEventListener("abort", abort);
    }
  };
}

function verify(socket: TLSSocket, { ca, fingerprint: pinned, insecure }: TlsOptions, endpoint: URL): void {
  const isTrusted = insecure || socket.authorized || (pinned !== undefined && ca === undefined);
  if (isTrusted && pinned === undefined) return;
  const fingerprint = socket.getPeerCertificate().fingerprint256;
  if (isTrusted && fingerprint === pinned) return;
  const problem = isTrusted
    ? "does not have the pinned fingerprint"
    : `is not trusted (${String(socket.authorizationError)})`;
  throw new PveError("tls", `The certificate of ${endpoint.host} ${problem}`, { fingerprint });
}

function connectionError(cause: unknown, endpoint: URL): PveError {
  const code = (cause as NodeJS.ErrnoException).code ?? "";
  if (/^E(?!RR_|PROTO)[A-Z_]+$/.test(code)) {
    return new PveError("unreachable", `Cannot connect to ${endpoint.host}: ${messageOf(cause)}`, { cause });
  }
  return new PveError("tls", `The TLS handshake with ${endpoint.host} failed (${code || messageOf(cause)})`, { cause });
}
