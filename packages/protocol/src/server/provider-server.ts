import type { Messages } from "./messages.js";

/** The name of an RPC: protocol 6's, in camelCase. */
export type Rpc = keyof Messages;

/** The request of an RPC, or one chunk of it for `writeStateBytes`. */
export type RpcRequest<R extends Rpc> = Messages[R]["request"];

/** The response of an RPC, or one event of it for a stream. */
export type RpcResponse<R extends Rpc> = Messages[R]["response"];

/** The RPCs that answer with a stream. */
export type StreamingRpc = "listResource" | "invokeAction" | "readStateBytes";

/** The RPCs with one request and one response. */
export type UnaryRpc = Exclude<Rpc, StreamingRpc | "writeStateBytes">;

type Method<R extends Rpc> = (
  request: R extends "writeStateBytes" ? AsyncIterable<RpcRequest<R>> : RpcRequest<R>,
  signal: AbortSignal,
) => R extends StreamingRpc ? AsyncIterable<RpcResponse<R>> : Promise<RpcResponse<R>>;

/**
 * A provider, whichever protocol carries it. A missing method answers UNIMPLEMENTED.
 *
 * Report failures as diagnostics: what a method throws becomes a gRPC error, and any state is lost with it. `signal`
 * aborts when the caller no longer wants an answer. `stopProvider` does not abort it, because Terraform still waits
 * for the state of the calls that it stops.
 */
export type ProviderServer = { readonly [R in Rpc]?: Method<R> };
