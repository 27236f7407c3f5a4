/** As in Go providers. gRPC's default of 4 MiB is too small for real state. */
const maxMessageSize = 256 * 1024 * 1024;

/** The gRPC options of both sides. */
export const grpcOptions = {
  "grpc.max_receive_message_length": maxMessageSize,
  "grpc.max_send_message_length": maxMessageSize,
  "grpc.enable_channelz": 0,
} as const;

export const healthPath = "/grpc.health.v1.Health/Check";
export const shutdownPath = "/plugin.GRPCController/Shutdown";

/** For messages so simple that they need no codec. */
export function asBytes(bytes: Buffer): Buffer {
  return bytes;
}
