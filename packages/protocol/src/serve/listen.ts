// The package's index would also load its whole client, at every launch. These paths are not its public
// API, so package.json allows only patch releases.
import { ServerCredentials } from "@grpc/grpc-js/build/src/server-credentials.js";
import { Server } from "@grpc/grpc-js/build/src/server.js";
import { createServer, type Socket } from "node:net";
import type { ProviderServer } from "../server/provider-server.js";
import { createCertificate } from "../transport/certificate.js";
import type { Handshake } from "../transport/handshake.js";
import { asBytes, grpcOptions, healthPath, shutdownPath } from "../transport/options.js";
import { loadProtocol, type ProtocolVersion } from "../wire/protocol.js";
import { bind } from "./bind.js";
import type { EncodedSchemas } from "./encoded-schemas.js";
import { registerProvider } from "./handlers.js";
import { createMutualTlsServer } from "./mutual-tls.js";

export interface ListenOptions {
  readonly version: ProtocolVersion;
  /** PEM. With it, the server speaks TLS and admits only the holder of this certificate. */
  readonly clientCertificate?: string;
  readonly schemas?: EncodedSchemas;
  readonly onShutdown?: () => void;
}

export interface Listener {
  readonly handshake: Handshake;
  /** Resolves once no client is connected. */
  readonly unattended: () => Promise<void>;
  close(): void;
}

const serving = Buffer.of(0x08, 0x01);

/** Starts a gRPC server for the provider. */
export async function listen(provider: ProviderServer, options: ListenOptions): Promise<Listener> {
  const { version, clientCertificate, onShutdown } = options;
  const grpc = new Server(grpcOptions);
  registerProvider(grpc, await loadProtocol(version), provider, options.schemas);
  answerWith(grpc, healthPath, serving);
  answerWith(grpc, shutdownPath, Buffer.alloc(0), onShutdown);

  const injector = grpc.createConnectionInjector(ServerCredentials.createInsecure());
  const connections = new Set<Promise<unknown>>();
  const accept = (socket: Socket): void => {
    const closed = new Promise((resolve) => socket.once("close", resolve));
    void closed.then(() => connections.delete(closed));
    connections.add(closed);
    injector.injectConnection(socket.setNoDelay());
  };
  const tls = clientCertificate ? { own: createCertificate(), client: clientCertificate } : undefined;
  const bound = await bind(tls ? createMutualTlsServer(tls.own, tls.client, accept) : createServer(accept));
  return {
    handshake: { ...bound.endpoint, version, certificate: tls?.own.der },
    async unattended() {
      for (const closed of connections) await closed;
    },
    close() {
      grpc.forceShutdown();
      bound.close();
    },
  };
}

function answerWith(grpc: Server, path: string, response: Buffer, then?: () => void): void {
  const handler = (_call: unknown, reply: (error: null, response: Buffer) => void): void => {
    reply(null, response);
    if (then) setImmediate(then);
  };
  grpc.register(path, handler, asBytes, asBytes, "unary");
}
