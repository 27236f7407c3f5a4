import { formatPath, type Attributes, type Diagnostics, type Path } from "@terramox/attribute";
import { isUnknown, type Value } from "@terramox/protocol/values";
import { isSingle, layoutOf } from "../schema/layout.js";
import { childOf, entriesOf, isRecord, mapObjects } from "./objects.js";

// Terraform demands that whatever is configured is also planned and stored. So an ignored attribute is taken out of
// each value that arrives, and put back into each that leaves.

export function withoutIgnored(attributes: Attributes, object: Value): Value {
  const { ignoring, fields, nulls } = layoutOf(attributes);
  if (ignoring.length === 0 || !isRecord(object)) return object;
  const result = { ...nulls };
  for (const { name } of fields) if (object[name] !== null) result[name] = childOf(object, name);
  for (const { name, attribute } of ignoring) {
    const { nested } = attribute;
    if (nested)
      result[name] = mapObjects(nested, childOf(object, name), (inner) => withoutIgnored(nested.attributes, inner));
  }
  return result;
}

/** Gives each ignored attribute the value that it has in `source`. */
export function withIgnoredOf(attributes: Attributes, object: Value, source: Value): Value {
  const { ignoring } = layoutOf(attributes);
  if (ignoring.length === 0 || !isRecord(object) || !isRecord(source)) return object;
  const result = { ...object };
  for (const { name, attribute } of ignoring) {
    const { nested } = attribute;
    const value = childOf(source, name);
    result[name] =
      nested === undefined
        ? value
        : mapObjects(nested, childOf(object, name), (inner, step) =>
            withIgnoredOf(nested.attributes, inner, step === undefined ? value : childOf(value, step)),
          );
  }
  return result;
}

/** An unknown may yet be null, so it gets its warning once it is known. */
export function warnOfIgnored(
  attributes: Attributes,
  config: Value,
  diagnostics: Diagnostics,
  parent: Path = [],
): void {
  for (const { name, attribute } of layoutOf(attributes).ignoring) {
    const { nested, deprecated } = attribute;
    const [value, path] = [childOf(config, name), [...parent, name]];
    if (value === null || isUnknown(value)) continue;
    if (nested === undefined) diagnostics.warning(`${formatPath(path)} has no effect`, deprecated, path);
    else if (isSingle(nested)) warnOfIgnored(nested.attributes, value, diagnostics, path);
    else
      for (const [step, element] of entriesOf(value))
        warnOfIgnored(nested.attributes, element, diagnostics, [...path, step]);
  }
}
