import type { Rpc, RpcRequest, RpcResponse } from "@terramox/protocol";
import { encodeValue, type EncodedValue } from "@terramox/protocol/values";
import { unsupported } from "./diagnostics.js";
import type { Owner } from "./routes.js";

/** The mux's own answer to a request that the owner never announced it could handle. */
export function standInFor(
  owner: Owner,
  rpc: Rpc,
  name: string,
  request: unknown,
): RpcResponse<"planResourceChange"> | undefined {
  const can = owner.metadata.serverCapabilities ?? {};
  if (rpc === "planResourceChange" && !can.planDestroy) {
    const { proposedNewState, priorPrivate, priorIdentity } = request as RpcRequest<typeof rpc>;
    if (!isNull(proposedNewState)) return undefined;
    return { plannedState: encodeValue("dynamic", null), plannedPrivate: priorPrivate, plannedIdentity: priorIdentity };
  }
  const lacks = (what: string) => ({
    diagnostics: [unsupported(`Member "${owner.member.name}", which has the resource type "${name}", cannot ${what}.`)],
  });
  if (rpc === "moveResourceState" && !can.moveResourceState)
    return lacks("take over the state of another resource type");
  if (rpc === "generateResourceConfig" && !can.generateResourceConfig) return lacks("generate configuration");
  return undefined;
}

/** Null is spelled the same in every type, so this needs no schema. */
function isNull({ msgpack, json }: EncodedValue = {}): boolean {
  if (msgpack?.length) return msgpack.length === 1 && msgpack[0] === 0xc0;
  return !json?.length || new TextDecoder().decode(json).trim() === "null";
}
