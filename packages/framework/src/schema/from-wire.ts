import type { AnyAttribute, Attributes, Nested } from "@terramox/attribute";
import { impliedType, type SchemaAttribute, type SchemaBlock, type SchemaNestedBlock } from "@terramox/protocol";
import type { Type } from "@terramox/protocol/values";

/** Any provider's schema as attributes: what Terraform knows of it, so no defaults, validators or modifiers. */
export function fromWire(block: SchemaBlock): Attributes {
  const [, types] = impliedType(block) as readonly ["object", Readonly<Record<string, Type>>];
  const typeOf = (name: string): Type => types[name] ?? "dynamic";
  return Object.fromEntries([
    ...(block.attributes ?? []).map(
      (attribute) => [attribute.name, fromAttribute(attribute, typeOf(attribute.name))] as const,
    ),
    ...(block.blockTypes ?? []).map((nested) => [nested.typeName, fromBlock(nested, typeOf(nested.typeName))] as const),
  ]);
}

function fromAttribute(attribute: Omit<SchemaAttribute, "name">, type: Type, block?: Nested): AnyAttribute {
  const {
    nestedType,
    required = false,
    optional = false,
    computed = false,
    sensitive = false,
    writeOnly = false,
  } = attribute;
  return {
    type,
    nested: block ?? (nestedType && { nesting: nestedType.nesting, block: false, attributes: fromWire(nestedType) }),
    description: attribute.description,
    deprecated: attribute.deprecated === true ? (attribute.deprecationMessage ?? "") : undefined,
    ...{ required, optional, computed, sensitive, writeOnly },
    nonNull: false,
    validators: [],
    planModifiers: [],
  };
}

function fromBlock({ nesting, block, minItems = 0 }: SchemaNestedBlock, type: Type): AnyAttribute {
  const flags = { required: minItems > 0, optional: minItems === 0 };
  return fromAttribute({ ...block, ...flags }, type, { nesting, block: true, attributes: fromWire(block) });
}
