import type { RpcResponse } from "../server/provider-server.js";
import type * as plain from "../server/schema.js";
import { formatType, parseType, type Type } from "../values/index.js";
import { diagnostics } from "./common.js";
import { byName, convert, enumeration, list, message, recursive, wrapped, type Mapping } from "./mapping.js";

/** Nearly all attributes have one of the few primitive types. */
const primitives = new Map<Type, Buffer>();

function encodeType(type: Type): Buffer {
  const bytes = primitives.get(type) ?? Buffer.from(formatType(type));
  if (typeof type === "string") primitives.set(type, bytes);
  return bytes;
}

const type = convert<Type | undefined, Uint8Array | undefined>(
  (plain) => plain && encodeType(plain),
  (wire) => (wire?.length ? parseType(wire) : undefined),
);
const descriptionKind = enumeration("description kind", { plain: 0, markdown: 1 }, "plain");
const nesting = enumeration("nesting mode", { single: 1, list: 2, set: 3, map: 4, group: 5 });

const attributes: Mapping = list(
  message<plain.SchemaAttribute>({
    type,
    descriptionKind,
    nestedType: message<plain.SchemaObject>({ nesting, attributes: recursive(() => attributes) }),
  }),
);

const block: Mapping = message<plain.SchemaBlock>({
  attributes,
  descriptionKind,
  blockTypes: list(withBlock(message<plain.SchemaNestedBlock>({ nesting, block: recursive(() => block) }))),
});

const schema = withBlock(message<plain.Schema>({ block }));

/** The wire lets `block` be absent, but Terraform crashes on that and our types rule it out. */
function withBlock(mapping: Mapping): Mapping {
  const filled = (owner: { block?: object }): object => ({ ...owner, block: owner.block ?? {} });
  return convert<object, object>(
    (plain) => mapping.toWire(filled(plain)) as object,
    (wire) => mapping.fromWire(filled(wire)) as object,
  );
}

const parameter = message<plain.FunctionParameter>({ type, descriptionKind });

export const functions = byName(
  message<plain.FunctionSchema>({
    parameters: list(parameter),
    variadicParameter: parameter,
    return: message({ type }),
    descriptionKind,
  }),
);

export const identitySchemas = byName(message<plain.IdentitySchema>({ identityAttributes: list(message({ type })) }));

export const providerSchema = message<RpcResponse<"getProviderSchema">>({
  diagnostics,
  provider: schema,
  providerMeta: schema,
  resourceSchemas: byName(schema),
  dataSourceSchemas: byName(schema),
  ephemeralResourceSchemas: byName(schema),
  listResourceSchemas: byName(schema),
  stateStoreSchemas: byName(schema),
  actionSchemas: byName(wrapped("schema", schema)),
  functions,
});
