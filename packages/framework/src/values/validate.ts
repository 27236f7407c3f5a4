import {
  formatPath,
  runValidators,
  type AnyAttribute,
  type Attributes,
  type Diagnostics,
  type Nested,
  type Path,
  type ValueType,
} from "@terramox/attribute";
import { equals, isBigNumber, isUnknown, isWhollyKnown, type Value, type ValueRecord } from "@terramox/protocol/values";
import { isSingle, layoutOf } from "../schema/layout.js";
import { childOf, entriesOf, isRecord, show } from "./objects.js";
import { meansTheSame } from "./semantic.js";

export interface Validation {
  readonly diagnostics: Diagnostics;
  /** Whether the client keeps write-only values out of its plan and state. */
  readonly writeOnlyAllowed: boolean;
  /** Whether messages must not quote values. */
  readonly secret: boolean;
}

/**
 * Reports everything that is wrong with a configuration. Returns whether it has the TypeScript types that were inferred
 * for it: an author's validator sees no value that does not.
 */
export function validateObject(attributes: Attributes, config: ValueRecord, path: Path, how: Validation): boolean {
  let sound = true;
  for (const { name, attribute } of layoutOf(attributes).fields) {
    const value = config[name] ?? null;
    if (value === null && !attribute.required) continue;
    sound = validateAttribute(attribute, value, [...path, name], how) && sound;
  }
  return sound;
}

export function validateAttribute(attribute: AnyAttribute, value: Value, path: Path, outer: Validation): boolean {
  const { nested, valueType } = attribute;
  const how = attribute.sensitive || attribute.writeOnly ? { ...outer, secret: true } : outer;
  const written = isWritten(nested, value);
  if (!written && attribute.required) {
    const [summary, problem] = nested?.block
      ? ["Missing required block", "must be written"]
      : ["Missing required value", "cannot be null"];
    return refuse(summary, problem, path, how);
  }
  // An unknown may yet turn out null, and Terraform validates again once it knows.
  if (isUnknown(value)) return true;
  if (!attribute.required && !attribute.optional)
    return refuse("Read-only attribute", "is set by the provider", path, how);
  if (attribute.writeOnly && !how.writeOnlyAllowed) {
    return refuse("Write-only attribute not supported", "needs Terraform or OpenTofu 1.11 or later", path, how);
  }
  if (written && attribute.deprecated !== undefined) {
    how.diagnostics.warning(`${formatPath(path)} is deprecated`, attribute.deprecated, path);
  }
  const sound = nested
    ? validateNested(nested, value, path, how)
    : !valueType || validateValue(valueType, value, path, how);
  if (sound && attribute.validators.length > 0) {
    // A nested attribute may have sensitive children.
    const quote = how.secret || nested ? undefined : show;
    const context = {
      path,
      diagnostics: how.diagnostics.at(...path),
      quote,
      omitted: nested && omittedIn(nested.attributes),
    };
    runValidators(
      attribute.validators,
      value as never,
      context,
      typeof value === "object" ? undefined : quote?.(value),
    );
  }
  return sound;
}

/** `ValidatorContext.omitted`, for objects with these attributes. */
export function omittedIn(attributes: Attributes): (name: string, value: unknown) => boolean {
  return (name, value) => !isWritten(attributes[name]?.nested, value as Value);
}

function isWritten(nested: Nested | undefined, value: Value): boolean {
  if (value === null || isUnknown(value) || nested?.block !== true || nested.nesting === "single")
    return value !== null;
  return entriesOf(value).some(([step, element]) =>
    isWritten(nested.nesting === "group" ? nested.attributes[step]?.nested : undefined, element),
  );
}

function validateNested(nested: Nested, value: Value, path: Path, how: Validation): boolean {
  const validate = (object: Value, at: Path): boolean => {
    if (object === null) return refuseNull(at, how);
    return !isRecord(object) || validateObject(nested.attributes, object, at, how);
  };
  if (isSingle(nested)) return validate(value, path);
  const sound = entriesOf(value)
    .map(([step, element]) => validate(element, [...path, step]))
    .every(Boolean);
  if (sound) refuseRepeatedKey(nested, value, path, how);
  return sound;
}

/** Elements with one key would trade their computed values from plan to plan. */
function refuseRepeatedKey({ attributes, key }: Nested, elements: Value, path: Path, how: Validation): void {
  const attribute = key === undefined ? undefined : attributes[key];
  if (key === undefined || attribute === undefined) return;
  const keys = entriesOf(elements)
    .map(([, element]) => childOf(element, key))
    .filter(isWhollyKnown);
  const same = (a: Value, b: Value): boolean => equals(attribute.type, a, b) || meansTheSame(attribute, a, b);
  if (keys.some((later, index) => keys.slice(0, index).some((earlier) => same(earlier, later)))) {
    refuse("Repeated key", `has two elements with the same ${key}, which must tell them apart`, path, how);
  }
}

/** Refuses what the value's TypeScript type rules out: a null element, and a number beyond a double. */
export function validateValue(type: ValueType, value: Value, path: Path, how: Validation): boolean {
  if (value === null) return type.nullable || refuseNull(path, how);
  if (type.kind === "number" && (isBigNumber(value) || value === Infinity || value === -Infinity)) {
    return refuse(
      "Invalid value",
      'has more digits than the provider can keep; round it to 15 or fewer, as tonumber(format("%.3f", x)) does',
      path,
      how,
    );
  }
  const typeAt = (step: string | number): ValueType | undefined => {
    if ("element" in type) return type.element;
    if ("elements" in type) return type.elements[Number(step)];
    return "fields" in type ? type.fields[step] : undefined;
  };
  return entriesOf(value)
    .map(([step, element]) => {
      const inner = typeAt(step);
      return inner === undefined || validateValue(inner, element, [...path, step], how);
    })
    .every(Boolean);
}

function refuseNull(path: Path, how: Validation): false {
  return refuse("Invalid null value", "cannot be null", path, how);
}

function refuse(summary: string, problem: string, path: Path, how: Validation): false {
  how.diagnostics.error(summary, `${formatPath(path)} ${problem}.`, path);
  return false;
}
