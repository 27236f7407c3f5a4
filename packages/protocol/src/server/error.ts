/** gRPC's status codes, each at the index that is its number. */
export const statusCodes = [
  "ok",
  "cancelled",
  "unknown",
  "invalidArgument",
  "deadlineExceeded",
  "notFound",
  "alreadyExists",
  "permissionDenied",
  "resourceExhausted",
  "failedPrecondition",
  "aborted",
  "outOfRange",
  "unimplemented",
  "internal",
  "unavailable",
  "dataLoss",
  "unauthenticated",
] as const;

/** A gRPC status, in camelCase. */
export type RpcErrorCode = Exclude<(typeof statusCodes)[number], "ok">;

/** A call that got no response. Thrown by a server it sets the gRPC status; a launched provider throws it for one. */
export class RpcError extends Error {
  override readonly name = "RpcError";

  constructor(
    readonly code: RpcErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Turns anything caught into an `RpcError`. One from another copy of this package keeps its code. */
export function toRpcError(error: unknown): RpcError {
  if (error instanceof RpcError) return error;
  if (!(error instanceof Error)) return new RpcError("unknown", String(error), { cause: error });
  const code = statusCodes.find((name) => error.name === "RpcError" && "code" in error && error.code === name);
  const fallback = error.name === "AbortError" ? "cancelled" : "unknown";
  return new RpcError(code === undefined || code === "ok" ? fallback : code, error.message, { cause: error });
}
