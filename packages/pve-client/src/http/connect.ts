import { once } from "node:events";
import { connect as connectTcp, isIP, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { isPveError, messageOf, PveError } from "../errors/error.js";
import type { TlsOptions } from "../options.js";
import { addressOf } from "./endpoint.js";
import type { Environment } from "./exchange.js";
import type { WebUrl } from "./url.js";

const VERSIONS = { "1.0": "TLSv1", "1.1": "TLSv1.1", "1.2": "TLSv1.2", "1.3": "TLSv1.3" } as const;
const UNKNOWN_ISSUER = /ISSUER_CERT|SELF_SIGNED|UNABLE_TO_VERIFY_LEAF/;
/** Node's own list has them all, but Bun 1.4 leaves out P-521 and Ed25519. */
const sigalgs =
  process.versions.bun &&
  [
    "ecdsa_secp256r1_sha256:ecdsa_secp384r1_sha384:ecdsa_secp521r1_sha512:ed25519",
    "rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512",
    "rsa_pkcs1_sha256:rsa_pkcs1_sha384:rsa_pkcs1_sha512",
  ].join(":");

export interface ConnectOptions {
  readonly tls: TlsOptions;
  readonly env: Environment;
  readonly connectTimeoutMs: number;
  /** The proxy to open a tunnel through. */
  readonly proxy?: WebUrl | undefined;
}

/** Gives a connected socket. For https its certificate has passed every check, so nothing can be written to any other. */
export type Connector = (signal: AbortSignal) => Promise<Socket>;

export function createConnector(target: WebUrl, options: ConnectOptions): Connector {
  const { proxy, connectTimeoutMs } = options;
  const open = createOpener(target, options);
  const failed = proxy
    ? `Cannot reach ${target.host} through the proxy ${proxy.host}`
    : `Cannot connect to ${target.host}`;

  return async (cancelled) => {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, connectTimeoutMs);
    cancelled.addEventListener("abort", abort);
    try {
      return await open(stop.signal);
    } catch (cause) {
      if (stop.signal.aborted) {
        throw new PveError("unreachable", `${failed}: no answer within ${connectTimeoutMs / 1000} s`);
      }
      if (isPveError(cause)) throw cause;
      // The system's message names the host.
      const problem = target.isAmbiguous ? (codeOf(cause) ?? "it failed") : messageOf(cause);
      throw new PveError("unreachable", `${failed}: ${problem}`, target.isAmbiguous ? {} : { cause });
    } finally {
      clearTimeout(timer);
      cancelled.removeEventListener("abort", abort);
    }
  };
}

/** A connector without a time limit. */
function createOpener(target: WebUrl, { tls, env, proxy }: Omit<ConnectOptions, "connectTimeoutMs">): Connector {
  const address = addressOf(target);
  const openProxy = proxy && createOpener(proxy, { tls: {}, env });
  const minVersion = VERSIONS[tls.minVersion ?? "1.2"];
  const trusting = (ca?: string | string[]): Trust => ({
    ca,
    secureContext: createSecureContext({ ca, minVersion, sigalgs }),
  });
  let trust: Trust | undefined;

  async function handshake(roots: Trust, signal: AbortSignal): Promise<TLSSocket> {
    const socket =
      openProxy && (await (await import("./tunnel.js")).openTunnel(await openProxy(signal), proxy, target, signal));
    const servername = isIP(address.host) ? undefined : address.host;
    // `distrust` does the rejecting, so that its error can name the certificate.
    const secure = connectTls({ ...address, ...roots, minVersion, socket, servername, rejectUnauthorized: false });
    return ready(secure, "secureConnect", signal).catch((cause: unknown) => {
      const code = codeOf(cause) ?? "";
      if (/^E(?!RR_|PROTO)[A-Z_]+$/.test(code)) throw cause;
      const reason = `The TLS handshake with ${target.host} failed (${code || messageOf(cause)})`;
      throw new PveError("tls", reason, { cause });
    });
  }

  async function openTls(signal: AbortSignal): Promise<Socket> {
    const roots = (trust ??= trusting(tls.ca));
    const socket = await handshake(roots, signal);
    const error = distrust(socket, tls, target);
    if (!error) return socket;
    socket.destroy();
    const triedRuntimeRoots = roots.ca === undefined && tls.fingerprint === undefined;
    if (!triedRuntimeRoots || !UNKNOWN_ISSUER.test(String(socket.authorizationError))) throw error;
    // Reading the system's certificates takes a while, so only those who need them pay for it.
    const { systemCertificates } = await import("./trust.js");
    if (trust === roots) trust = trusting(systemCertificates(env));
    return openTls(signal);
  }

  return target.isHttps ? openTls : (signal) => ready(connectTcp(address), "connect", signal);
}

interface Trust {
  /** Undefined for the roots that come with the runtime. */
  readonly ca: string | string[] | undefined;
  readonly secureContext: SecureContext;
}

async function ready<S extends Socket>(socket: S, event: string, signal: AbortSignal): Promise<S> {
  // Whoever uses the socket listens for its errors. Until then, one must not end the process.
  socket.on("error", () => {});
  try {
    await once(socket, event, { signal });
    return socket.setNoDelay(true);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

function distrust(socket: TLSSocket, tls: TlsOptions, target: WebUrl): PveError | undefined {
  const { ca, fingerprint: pinned, insecure } = tls;
  const isTrusted = insecure || socket.authorized || (pinned !== undefined && ca === undefined);
  if (isTrusted && pinned === undefined) return undefined;
  const fingerprint = socket.getPeerCertificate().fingerprint256;
  if (isTrusted && fingerprint === pinned) return undefined;
  const problem = isTrusted
    ? "does not have the pinned fingerprint"
    : `is not trusted (${String(socket.authorizationError)})`;
  return new PveError("tls", `The certificate of ${target.host} ${problem}`, { fingerprint });
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
