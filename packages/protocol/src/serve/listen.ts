import { Server, ServerCredentials } from "@grpc/grpc-js";
import { rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { ProviderServer } from "../server/provider-server.js";
import { createCertificate } from "../transport/certificate.js";
import { toTarget, type Endpoint, type Handshake } from "../transport/handshake.js";
import { asBytes, grpcOptions, healthPath, shutdownPath } from "../transport/options.js";
import { createSocketDirectory } from "../transport/socket-directory.js";
import { loadProtocol, type ProtocolVersion } from "../wire/protocol.js";
import { registerProvider } from "./handlers.js";

export interface ListenOptions {
  readonly version: ProtocolVersion;
  /** PEM. With it, the server speaks TLS and admits only the holder of this certificate. */
  readonly clientCertificate?: string;
  readonly onShutdown?: () => void;
}

export interface Listener {
  readonly handshake: Handshake;
  close(): void;
}

const serving = Buffer.of(0x08, 0x01);

/** Starts a gRPC server for the provider. Its socket is removed on `close`, or when the process exits. */
export async function listen(provider: ProviderServer, options: ListenOptions): Promise<Listener> {
  const { version, clientCertificate, onShutdown } = options;
  const grpc = new Server(grpcOptions);
  registerProvider(grpc, await loadProtocol(version), provider);
  answerWith(grpc, healthPath, serving);
  answerWith(grpc, shutdownPath, Buffer.alloc(0), onShutdown);

  const own = clientCertificate ? createCertificate() : undefined;
  const credentials =
    own && clientCertificate
      ? ServerCredentials.createSsl(
          Buffer.from(clientCertificate),
          [{ private_key: own.privateKey, cert_chain: own.pem }],
          true,
        )
      : ServerCredentials.createInsecure();
  const bind = (endpoint: Endpoint): Promise<number> =>
    new Promise((resolve, reject) => {
      grpc.bindAsync(toTarget(endpoint), credentials, (error, port) => (error ? reject(error) : resolve(port)));
    });

  const directory = createSocketDirectory();
  const removeSocket = (): void => {
    if (directory === undefined) return;
    attempt(() => unlinkSync(join(directory, "socket")));
    attempt(() => rmdirSync(directory));
  };
  process.once("exit", removeSocket);
  const close = (): void => {
    grpc.forceShutdown();
    process.off("exit", removeSocket);
    removeSocket();
  };
  const endpoint = (await bindSocket(bind, directory)) ?? (await bindPort(bind));
  return { handshake: { ...endpoint, version, certificate: own?.der }, close };
}

type Bind = (endpoint: Endpoint) => Promise<number>;

/** Some file systems, such as those shared into a virtual machine, cannot hold a socket. */
async function bindSocket(bind: Bind, directory: string | undefined): Promise<Endpoint | undefined> {
  if (directory === undefined) return undefined;
  const endpoint = { network: "unix", address: join(directory, "socket") } as const;
  return bind(endpoint).then(
    () => endpoint,
    () => undefined,
  );
}

async function bindPort(bind: Bind): Promise<Endpoint> {
  const [first, last] = [Number(process.env.PLUGIN_MIN_PORT) || 0, Number(process.env.PLUGIN_MAX_PORT) || 0];
  for (let port = first; ; port++) {
    try {
      return { network: "tcp", address: `127.0.0.1:${await bind({ network: "tcp", address: `127.0.0.1:${port}` })}` };
    } catch (cause) {
      if (port >= last)
        throw new Error(`Cannot listen on a socket, nor on a port from ${first} to ${last}.`, { cause });
    }
  }
}

function answerWith(grpc: Server, path: string, response: Buffer, then?: () => void): void {
  const handler = (_call: unknown, reply: (error: null, response: Buffer) => void): void => {
    reply(null, response);
    if (then) setImmediate(then);
  };
  grpc.register(path, handler, asBytes, asBytes, "unary");
}

function attempt(cleanUp: () => void): void {
  try {
    cleanUp();
  } catch {
    // It is gone already.
  }
}
