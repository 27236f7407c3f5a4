import { hasDynamic, type Type } from "../values/index.js";
import type { SchemaAttribute, SchemaBlock, SchemaNestedBlock } from "./schema.js";

/** The type of a block's values: what its config, plan and state are encoded with. */
export function impliedType(block: SchemaBlock): Type {
  const attributes = (block.attributes ?? []).map((attribute) => [attribute.name, attributeType(attribute)] as const);
  const blocks = (block.blockTypes ?? []).map((nested) => [nested.typeName, blockType(nested)] as const);
  return ["object", Object.fromEntries([...attributes, ...blocks])];
}

function attributeType({ type, nestedType }: SchemaAttribute): Type {
  if (nestedType === undefined) return type ?? "dynamic";
  const object = impliedType(nestedType);
  return nestedType.nesting === "single" ? object : [nestedType.nesting, object];
}

function blockType({ nesting, block }: SchemaNestedBlock): Type {
  const object = impliedType(block);
  if (nesting === "single" || nesting === "group") return object;
  // Such blocks may differ in type, so Terraform holds them in a tuple or an object.
  return nesting !== "set" && hasDynamic(object) ? "dynamic" : [nesting, object];
}
