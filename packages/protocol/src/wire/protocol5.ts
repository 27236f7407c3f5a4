import * as pb from "../generated/tfplugin5.js";
import type { ProviderServer, Rpc, RpcResponse } from "../server/provider-server.js";
import type { SchemaBlock } from "../server/schema.js";
import type { Diagnostic } from "../values/index.js";
import { createCodec } from "./mapping.js";
import type { Protocol, WireMethods } from "./protocol.js";
import { codec, methods, protocol6, wireName } from "./protocol6.js";
import { providerSchema } from "./schema.js";

// Protocol 5 has the field numbers of protocol 6 everywhere but in schemas, so it shares nearly all codecs. The few
// fields that only 6 has are unknown to a peer of 5, which skips them.

const oldNames: Partial<Record<Rpc, string>> = {
  getProviderSchema: "GetSchema",
  validateProviderConfig: "PrepareProviderConfig",
  validateResourceConfig: "ValidateResourceTypeConfig",
  validateDataResourceConfig: "ValidateDataSourceConfig",
  configureProvider: "Configure",
  stopProvider: "Stop",
};

const methods5: Partial<WireMethods> = {
  ...methods,
  getProviderSchema: {
    ...methods.getProviderSchema,
    response: createCodec(pb.GetProviderSchema_Response, providerSchema),
  },
  validateProviderConfig: {
    ...methods.validateProviderConfig,
    response: { ...methods.validateProviderConfig.response, encode: codec(pb.PrepareProviderConfig_Response).encode },
  },
  validateStateStoreConfig: undefined,
  configureStateStore: undefined,
  readStateBytes: undefined,
  writeStateBytes: undefined,
  lockState: undefined,
  unlockState: undefined,
  getStates: undefined,
  deleteState: undefined,
};

export const protocol5: Protocol = {
  methods: Object.fromEntries(Object.entries(methods5).filter(([, method]) => method !== undefined)),
  path: (rpc) => `/tfplugin5.Provider/${oldNames[rpc] ?? wireName(rpc)}`,
  adapt(server): ProviderServer {
    const { getMetadata, getProviderSchema, validateProviderConfig } = protocol6.adapt(server);
    return {
      ...server,
      getMetadata:
        getMetadata && (async (request, signal) => ({ ...(await getMetadata(request, signal)), stateStores: [] })),
      getProviderSchema:
        getProviderSchema && (async (request, signal) => checkSchemas(await getProviderSchema(request, signal))),
      validateProviderConfig:
        validateProviderConfig &&
        (async (request, signal) => ({
          ...(await validateProviderConfig(request, signal)),
          preparedConfig: request.config,
        })),
    };
  },
};

type Schemas = RpcResponse<"getProviderSchema">;

function checkSchemas(schemas: Schemas): Schemas {
  const named = {
    resource: schemas.resourceSchemas,
    "data source": schemas.dataSourceSchemas,
    "ephemeral resource": schemas.ephemeralResourceSchemas,
    "list resource": schemas.listResourceSchemas,
    action: schemas.actionSchemas,
  };
  const errors = [
    ...refuseNested("the provider", schemas.provider?.block),
    ...refuseNested("provider_meta", schemas.providerMeta?.block),
    ...Object.entries(named).flatMap(([kind, byName = {}]) =>
      Object.entries(byName).flatMap(([name, { block }]) => refuseNested(`${kind} "${name}"`, block)),
    ),
  ];
  if (errors.length === 0) return schemas;
  return { provider: { block: {} }, diagnostics: [...(schemas.diagnostics ?? []), ...errors] };
}

function refuseNested(owner: string, block: SchemaBlock = {}, prefix = ""): Diagnostic[] {
  const own = (block.attributes ?? [])
    .filter(({ nestedType }) => nestedType !== undefined)
    .map(({ name }): Diagnostic => ({
      severity: "error",
      summary: "Nested attributes need protocol 6",
      detail:
        `Attribute "${prefix}${name}" of ${owner} has nested attributes, which protocol 5 cannot express. ` +
        "Serve the provider with protocol 6, or make the attribute a block or give it an object type.",
    }));
  const nested = (block.blockTypes ?? []).flatMap((child) =>
    refuseNested(owner, child.block, `${prefix}${child.typeName}.`),
  );
  return [...own, ...nested];
}
