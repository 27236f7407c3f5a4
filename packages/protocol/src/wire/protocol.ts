import type { ProviderServer, Rpc, RpcRequest, RpcResponse } from "../server/provider-server.js";
import type { Codec } from "./mapping.js";

/** A major version of the plugin protocol. */
export type ProtocolVersion = 5 | 6;

/** One RPC as it is on the wire. */
export interface WireMethod<Request = unknown, Response = unknown> {
  readonly kind: "unary" | "serverStream" | "clientStream";
  readonly request: Codec<Request>;
  readonly response: Codec<Response>;
}

export type WireMethods = { readonly [R in Rpc]: WireMethod<RpcRequest<R>, RpcResponse<R>> };

/** All that differs between the two versions. */
export interface Protocol {
  readonly methods: Partial<WireMethods>;
  /** The gRPC path of an RPC. */
  path(rpc: Rpc): string;
  /** Makes a server's answers fit what a client of this version needs. */
  adapt(server: ProviderServer): ProviderServer;
}

/** A version's codecs are loaded once it is negotiated. */
export async function loadProtocol(version: ProtocolVersion): Promise<Protocol> {
  return version === 6 ? (await import("./protocol6.js")).protocol6 : (await import("./protocol5.js")).protocol5;
}

export function methodsOf(protocol: Protocol): [Rpc, WireMethod][] {
  return Object.entries(protocol.methods) as [Rpc, WireMethod][];
}

/** Checks the `protocols` option, and gives its versions from the highest down. */
export function checkVersions(versions: readonly ProtocolVersion[] = [5, 6]): [ProtocolVersion, ...ProtocolVersion[]] {
  const [highest, ...others] = [...new Set(versions)].sort((a, b) => b - a);
  if (highest === undefined || versions.some((version) => version !== 5 && version !== 6)) {
    throw new RangeError(`protocols must hold 5, 6 or both, not [${versions.join(", ")}]`);
  }
  return [highest, ...others];
}
