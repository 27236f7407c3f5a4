import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, type ClientHttp2Session, type IncomingHttpHeaders } from "node:http2";
import { createInterface } from "node:readline";
import { connect as connectTls, createSecureContext, type SecureContext } from "node:tls";

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const EMPTY_MESSAGE = Buffer.alloc(5);
const WINDOW = 2 ** 24;

export interface ClientIdentity {
  readonly certificate: string;
  readonly context: SecureContext;
}

export interface FirstAnswer {
  readonly milliseconds: number;
  readonly bytes: number;
}

/** A P-521 certificate like Terraform's, which costs the provider more to check than a P-256 one. */
export function createIdentity(): ClientIdentity {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:secp521r1 -nodes -keyout - -subj /CN=localhost";
  const pem = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" });
  const certificate = pem.slice(pem.indexOf("-----BEGIN CERTIFICATE"));
  return { certificate, context: createSecureContext({ key: pem, cert: certificate }) };
}

/**
 * Launches a provider as Terraform does, and times it up to the last byte of its schema. This speaks bare HTTP/2 and
 * decodes nothing, since any time spent on our side would bring the ratios closer to 1.
 */
export async function firstAnswer(program: string, identity: ClientIdentity, home: string): Promise<FirstAnswer> {
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: "5,6",
    PLUGIN_CLIENT_CERT: identity.certificate,
  };
  const child = spawn(program, { env, stdio: ["ignore", "pipe", "ignore"] });
  // `spawn` returns at the exec. The fork before it takes longer the more memory this process has.
  const start = performance.now();
  const ended = once(child, "exit");
  try {
    const { value: handshake = "" } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    const [, protocol, network, path] = String(handshake).split("|");
    if (network !== "unix") throw new Error(`${program} did not offer a Unix socket: "${handshake}"`);
    const tls = { path, secureContext: identity.context, ALPNProtocols: ["h2"], rejectUnauthorized: false };
    const session = connect("https://localhost", {
      createConnection: () => connectTls(tls),
      settings: { initialWindowSize: WINDOW },
    });
    session.on("connect", () => session.setLocalWindowSize(WINDOW)).on("error", () => {});

    const rpc = protocol === "5" ? "GetSchema" : "GetProviderSchema";
    const bytes = await call(session, `/tfplugin${protocol}.Provider/${rpc}`);
    const answer = { milliseconds: performance.now() - start, bytes };

    // A provider may end before it has answered this.
    await call(session, "/plugin.GRPCController/Shutdown").catch(() => {});
    session.destroy();
    await ended;
    return answer;
  } finally {
    child.kill("SIGKILL");
  }
}

/** Calls a gRPC method with an empty request, and gives the length of its answer. */
async function call(session: ClientHttp2Session, path: string): Promise<number> {
  const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc", te: "trailers" };
  const stream = session.request(headers).end(EMPTY_MESSAGE);
  let bytes = 0;
  let trailers: IncomingHttpHeaders = {};
  stream.on("data", (chunk: Buffer) => (bytes += chunk.length)).on("trailers", (given) => (trailers = given));
  await once(stream, "close");
  if (trailers["grpc-status"] !== "0") throw new Error(`${path} failed.`);
  return bytes;
}
