import { Client, credentials, status } from "@grpc/grpc-js";
import { StdioData } from "../generated/plugin.js";
import { toPem, type Certificate } from "../transport/certificate.js";
import { toTarget, type Handshake } from "../transport/handshake.js";
import { asBytes, grpcOptions, healthPath, shutdownPath } from "../transport/options.js";
import { splitLines } from "./lines.js";

const empty = Buffer.alloc(0);

/** A client that trusts only the certificate of the handshake, and presents ours. */
export function createClient(handshake: Handshake, own: Certificate): Client {
  if (handshake.certificate === undefined) throw new Error("did not take up the offer of TLS");
  let tls;
  try {
    tls = credentials.createSsl(toPem(handshake.certificate), own.privateKey, own.pem);
  } catch (cause) {
    throw new Error("sent a certificate that cannot be read", { cause });
  }
  return new Client(toTarget(handshake), tls, {
    ...grpcOptions,
    "grpc.ssl_target_name_override": "localhost",
    "grpc.default_authority": "localhost",
    "grpc.enable_http_proxy": 0,
    "grpc.service_config_disable_resolution": 1,
    // An apply must never be sent twice.
    "grpc.enable_retries": 0,
    "grpc.use_local_subchannel_pool": 1,
  });
}

/** Resolves once the provider has answered a call. Even UNIMPLEMENTED proves the connection. */
export function checkConnection(grpc: Client): Promise<void> {
  const servicePlugin = Buffer.from("\n\x06plugin");
  return new Promise((resolve, reject) => {
    grpc.makeUnaryRequest(healthPath, asBytes, asBytes, servicePlugin, (error) => {
      if (error?.code === status.UNAVAILABLE) reject(new Error(`could not be reached: ${error.details}`));
      else resolve();
    });
  });
}

/** What a Go provider prints after the handshake comes this way, and blocks it unless it is read. */
export function drainStdio(grpc: Client, onLog: (line: string) => void): void {
  const channels = [splitLines(onLog), splitLines(onLog), splitLines(onLog)];
  grpc
    .makeServerStreamRequest("/plugin.GRPCStdio/StreamStdio", asBytes, (bytes) => StdioData.decode(bytes), empty)
    .on("data", ({ channel = 0, data = empty }: StdioData) => channels[channel]?.write(data))
    .on("end", () => channels.forEach((lines) => lines.end()))
    // Other providers do not have this service, and it ends with an error when the provider does.
    .on("error", () => {});
}

/** A Go provider answers by dropping the connection, so the outcome means nothing. */
export function requestShutdown(grpc: Client): void {
  grpc.makeUnaryRequest(shutdownPath, asBytes, asBytes, empty, () => {});
}
