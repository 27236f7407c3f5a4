import type { AnyAttribute, Attributes } from "@terramox/attribute";
import type { Value, ValueRecord } from "@terramox/protocol/values";
import { layoutOf } from "../schema/layout.js";
import { conformAttribute } from "./conform.js";
import { mapObjects } from "./objects.js";

/** The default as if the user had written it, or null. It was checked when the schema was declared. */
export function defaultOf(attribute: AnyAttribute): Value {
  if (attribute.default === undefined) return null;
  return conformAttribute(attribute, attribute.default, [], { stage: "config", report: () => undefined });
}

/** Fills in defaults, at any depth. */
export function withDefaults(attributes: Attributes, config: ValueRecord): ValueRecord {
  const result = { ...config };
  for (const { name, attribute } of layoutOf(attributes).defaulted) {
    const { nested } = attribute;
    const value = config[name] ?? defaultOf(attribute);
    result[name] = nested ? mapObjects(nested, value, (object) => withDefaults(nested.attributes, object)) : value;
  }
  return result;
}
