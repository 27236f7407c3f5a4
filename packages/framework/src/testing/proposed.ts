import type { AnyAttribute, Attributes, Nested } from "@terramox/attribute";
import { equals, isUnknown, type Value, type ValueRecord } from "@terramox/protocol/values";
import { isSingle, layoutOf } from "../schema/layout.js";
import { childOf, entriesOf, isRecord, mapObjects } from "../values/objects.js";

/** Terraform's proposed new state: the configuration, with the prior value for each computed attribute that it omits. */
export function propose(attributes: Attributes, prior: Value, config: ValueRecord): ValueRecord {
  const proposed = { ...config };
  for (const { name, attribute } of layoutOf(attributes).fields) {
    const value = config[name] ?? null;
    if (value === null && attribute.computed) {
      proposed[name] =
        attribute.optional && holdsConfigured(attribute, childOf(prior, name)) ? null : childOf(prior, name);
    } else if (value !== null && !isUnknown(value) && attribute.nested !== undefined) {
      proposed[name] = proposeNested(attribute.nested, childOf(prior, name), value);
    }
  }
  return proposed;
}

function proposeNested(nested: Nested, prior: Value, config: Value): Value {
  const { attributes, nesting } = nested;
  const unused = entriesOf(prior).map(([, element]) => element);
  return mapObjects(nested, config, (object, step) => {
    if (nesting !== "set") return propose(attributes, step === undefined ? prior : childOf(prior, step), object);
    const index = unused.findIndex((element) =>
      equals(layoutOf(attributes).type, propose(attributes, element, object), element),
    );
    return propose(attributes, index < 0 ? null : (unused.splice(index, 1)[0] ?? null), object);
  });
}

/** A child that is set and not computed shows that its parent was configured earlier. */
function holdsConfigured({ nested }: AnyAttribute, value: Value): boolean {
  if (nested === undefined) return false;
  const objects = isSingle(nested) ? [value] : entriesOf(value).map(([, element]) => element);
  return objects
    .filter(isRecord)
    .some((object) =>
      layoutOf(nested.attributes).fields.some(
        ({ name, attribute }) =>
          object[name] !== null && (!attribute.computed || holdsConfigured(attribute, object[name] ?? null)),
      ),
    );
}
