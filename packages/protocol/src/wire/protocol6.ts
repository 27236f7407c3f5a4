import * as pb from "../generated/tfplugin6.js";
import { RpcError } from "../server/error.js";
import type { ProviderServer, Rpc, RpcRequest } from "../server/provider-server.js";
import { actionEvent, deferred, diagnostics, identity, path } from "./common.js";
import { createCodec, list, message, renamed, wrapped, type Codec, type Fields } from "./mapping.js";
import type { Protocol, WireMethod, WireMethods } from "./protocol.js";
import { functions, identitySchemas, providerSchema } from "./schema.js";

type Generated = Parameters<typeof createCodec>[0];

/** `diagnostics` and `deferred` are the same in every message that has them. */
export function codec<Plain>(generated: Generated, fields: NoInfer<Fields<Plain>> = {}): Codec<Plain> {
  return createCodec(generated, message({ diagnostics, deferred, ...fields }));
}

function unary<Request, Response>(request: Codec<Request>, response: Codec<Response>): WireMethod<Request, Response> {
  return { kind: "unary", request, response };
}

const typeNames = list(wrapped("typeName"));

export const methods: WireMethods = {
  getMetadata: unary(
    codec(pb.GetMetadata_Request),
    codec(pb.GetMetadata_Response, {
      resources: typeNames,
      dataSources: typeNames,
      ephemeralResources: typeNames,
      listResources: typeNames,
      actions: typeNames,
      stateStores: typeNames,
      functions: list(wrapped("name")),
    }),
  ),
  getProviderSchema: unary(
    codec(pb.GetProviderSchema_Request),
    createCodec(pb.GetProviderSchema_Response, providerSchema),
  ),
  getResourceIdentitySchemas: unary(
    codec(pb.GetResourceIdentitySchemas_Request),
    codec(pb.GetResourceIdentitySchemas_Response, { identitySchemas }),
  ),
  getFunctions: unary(codec(pb.GetFunctions_Request), codec(pb.GetFunctions_Response, { functions })),

  validateProviderConfig: unary(codec(pb.ValidateProviderConfig_Request), codec(pb.ValidateProviderConfig_Response)),
  configureProvider: unary(codec(pb.ConfigureProvider_Request), codec(pb.ConfigureProvider_Response)),
  stopProvider: unary(codec(pb.StopProvider_Request), codec(pb.StopProvider_Response, { error: renamed("Error") })),

  validateResourceConfig: unary(codec(pb.ValidateResourceConfig_Request), codec(pb.ValidateResourceConfig_Response)),
  upgradeResourceState: unary(codec(pb.UpgradeResourceState_Request), codec(pb.UpgradeResourceState_Response)),
  upgradeResourceIdentity: unary(
    codec(pb.UpgradeResourceIdentity_Request),
    codec(pb.UpgradeResourceIdentity_Response, { upgradedIdentity: identity }),
  ),
  readResource: unary(
    codec(pb.ReadResource_Request, { currentIdentity: identity }),
    codec(pb.ReadResource_Response, { newIdentity: identity }),
  ),
  planResourceChange: unary(
    codec(pb.PlanResourceChange_Request, { priorIdentity: identity }),
    codec(pb.PlanResourceChange_Response, { plannedIdentity: identity, requiresReplace: list(path) }),
  ),
  applyResourceChange: unary(
    codec(pb.ApplyResourceChange_Request, { plannedIdentity: identity }),
    codec(pb.ApplyResourceChange_Response, { newIdentity: identity }),
  ),
  importResourceState: unary(
    codec(pb.ImportResourceState_Request, { identity }),
    codec(pb.ImportResourceState_Response, { importedResources: list(message({ identity })) }),
  ),
  moveResourceState: unary(
    codec(pb.MoveResourceState_Request),
    codec(pb.MoveResourceState_Response, { targetIdentity: identity }),
  ),
  generateResourceConfig: unary(codec(pb.GenerateResourceConfig_Request), codec(pb.GenerateResourceConfig_Response)),

  validateDataResourceConfig: unary(
    codec(pb.ValidateDataResourceConfig_Request),
    codec(pb.ValidateDataResourceConfig_Response),
  ),
  readDataSource: unary(codec(pb.ReadDataSource_Request), codec(pb.ReadDataSource_Response)),

  validateEphemeralResourceConfig: unary(
    codec(pb.ValidateEphemeralResourceConfig_Request),
    codec(pb.ValidateEphemeralResourceConfig_Response),
  ),
  openEphemeralResource: unary(codec(pb.OpenEphemeralResource_Request), codec(pb.OpenEphemeralResource_Response)),
  renewEphemeralResource: unary(codec(pb.RenewEphemeralResource_Request), codec(pb.RenewEphemeralResource_Response)),
  closeEphemeralResource: unary(codec(pb.CloseEphemeralResource_Request), codec(pb.CloseEphemeralResource_Response)),

  validateListResourceConfig: unary(
    codec(pb.ValidateListResourceConfig_Request),
    codec(pb.ValidateListResourceConfig_Response),
  ),
  listResource: {
    kind: "serverStream",
    request: codec(pb.ListResource_Request),
    response: codec(pb.ListResource_Event, { identity, diagnostics: renamed("diagnostic", diagnostics) }),
  },

  validateActionConfig: unary(codec(pb.ValidateActionConfig_Request), codec(pb.ValidateActionConfig_Response)),
  planAction: unary(codec(pb.PlanAction_Request), codec(pb.PlanAction_Response)),
  invokeAction: {
    kind: "serverStream",
    request: codec(pb.InvokeAction_Request),
    response: createCodec(pb.InvokeAction_Event, actionEvent),
  },

  callFunction: unary(codec(pb.CallFunction_Request), codec(pb.CallFunction_Response)),

  validateStateStoreConfig: unary(
    codec(pb.ValidateStateStoreConfig_Request),
    codec(pb.ValidateStateStoreConfig_Response),
  ),
  configureStateStore: unary(codec(pb.ConfigureStateStore_Request), codec(pb.ConfigureStateStore_Response)),
  readStateBytes: {
    kind: "serverStream",
    request: codec(pb.ReadStateBytes_Request),
    response: codec(pb.ReadStateBytes_ResponseChunk),
  },
  writeStateBytes: {
    kind: "clientStream",
    request: codec(pb.WriteStateBytes_RequestChunk),
    response: codec(pb.WriteStateBytes_Response),
  },
  lockState: unary(codec(pb.LockState_Request), codec(pb.LockState_Response)),
  unlockState: unary(codec(pb.UnlockState_Request), codec(pb.UnlockState_Response)),
  getStates: unary(codec(pb.GetStates_Request), codec(pb.GetStates_Response)),
  deleteState: unary(codec(pb.DeleteState_Request), codec(pb.DeleteState_Response)),
};

export function wireName(rpc: Rpc): string {
  return rpc.charAt(0).toUpperCase() + rpc.slice(1);
}

export const protocol6: Protocol = {
  methods,
  path: (rpc) => `/tfplugin6.Provider/${wireName(rpc)}`,
  adapt(server): ProviderServer {
    const { getProviderSchema, writeStateBytes } = server;
    return {
      ...server,
      writeStateBytes: writeStateBytes && ((chunks, signal) => writeStateBytes(whole(chunks), signal)),
      getProviderSchema:
        getProviderSchema &&
        (async (request, signal) => {
          const response = await getProviderSchema(request, signal);
          // Terraform fails without a provider schema, before it shows any diagnostic that says why there is none.
          return { ...response, provider: response.provider ?? { block: {} } };
        }),
    };
  },
};

type Chunks = AsyncIterable<RpcRequest<"writeStateBytes">>;

/** A stream that its client cancels can seem to end normally. Half a state must not be stored as the whole. */
async function* whole(chunks: Chunks): Chunks {
  let received = 0;
  let announced: number | undefined;
  for await (const chunk of chunks) {
    received += chunk.bytes.length;
    announced = Math.max(announced ?? 0, chunk.totalLength);
    yield chunk;
  }
  if (announced === undefined || received < announced)
    throw new RpcError("dataLoss", `The state broke off after ${received} bytes.`);
}
