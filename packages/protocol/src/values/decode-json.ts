import { checkUniform, withoutRepeats } from "./collection.js";
import { describeType } from "./encode-msgpack.js";
import { ValueError, within, withinSequence } from "./error.js";
import { parseJson } from "./json-text.js";
import { layoutOf, type Layout } from "./layout.js";
import { checkDepth } from "./limits.js";
import { formatNumber, parseNumber } from "./number.js";
import { toType, type Type } from "./type.js";
import { describe, dynamic, isBigNumber, isRecord, isSequence, normalize } from "./value.js";
import type { Value, ValueRecord } from "./value.js";

/** Options of `decodeJson`. */
export interface JsonOptions {
  /** Leave out attributes that the type does not have, rather than fail on them. */
  readonly dropUndeclared?: boolean;
}

/**
 * Reads a value from Terraform's JSON encoding, which state is stored in. Missing attributes are null. Like Terraform,
 * it converts between strings and the other primitives. Throws a `ValueError` if the JSON does not fit the type.
 */
export function decodeJson(type: Type, json: Uint8Array | string, options: JsonOptions = {}): Value {
  return convert(type, parseJson(json), options, 0);
}

function convert(type: Type, json: Value, options: JsonOptions, depth: number): Value {
  if (json === null) return null;
  const value =
    typeof type === "string" && type !== "dynamic" ? toPrimitive(type, json) : toNested(type, json, options, depth + 1);
  if (value === undefined) throw new ValueError(`expected ${describeType(type)}, found ${describe(json)}`);
  return value;
}

function toPrimitive(type: "string" | "number" | "bool", json: Value): Value | undefined {
  if (typeof json === "string") {
    if (type === "bool") return json === "true" || json === "false" ? json === "true" : undefined;
    return type === "number" ? parseNumber(json) : normalize(json);
  }
  if (typeof json === "boolean" && type !== "number") return type === "string" ? String(json) : json;
  if ((typeof json !== "number" && !isBigNumber(json)) || type === "bool") return undefined;
  if (type === "string") return formatNumber(json);
  return json === 0 ? 0 : json;
}

type NestedType = Exclude<Type, "string" | "number" | "bool">;

function toNested(type: NestedType, json: Value, options: JsonOptions, depth: number): Value | undefined {
  checkDepth(depth);
  if (type === "dynamic") return isRecord(json) ? toDynamic(json, options, depth) : undefined;
  if (type[0] === "object") return isRecord(json) ? toObject(layoutOf(type[1]), json, options, depth) : undefined;
  if (type[0] === "map") return isRecord(json) ? toMap(type[1], json, options, depth) : undefined;
  if (!isSequence(json)) return undefined;
  if (type[0] === "tuple" && type[1].length !== json.length) {
    throw new ValueError(`expected a tuple of ${type[1].length} elements, found ${json.length}`);
  }
  const elements = json.map((element, index) => {
    try {
      return convert(type[0] === "tuple" ? (type[1][index] as Type) : type[1], element, options, depth);
    } catch (error) {
      throw withinSequence(type[0], index, error);
    }
  });
  if (type[0] !== "tuple") checkUniform(type[1], elements);
  return type[0] === "set" ? withoutRepeats(type[1], elements) : elements;
}

function toDynamic(json: ValueRecord, options: JsonOptions, depth: number): Value | undefined {
  if (json.type === undefined || json.value === undefined) return undefined;
  const type = toType(json.type, 0);
  const value = convert(type, json.value, options, depth);
  return type === "dynamic" ? value : dynamic(type, value);
}

function toMap(element: Type, json: ValueRecord, options: JsonOptions, depth: number): Value {
  const entries = Object.entries(json).map(([key, value]): [string, Value] => {
    try {
      return [normalize(key), convert(element, value, options, depth)];
    } catch (error) {
      throw within({ key }, error);
    }
  });
  const map = Object.fromEntries(entries);
  checkUniform(element, map);
  return map;
}

function toObject({ byName, nulls }: Layout, json: ValueRecord, options: JsonOptions, depth: number): Value {
  const object = { ...nulls };
  for (const name in json) {
    const field = byName.get(name) ?? byName.get(normalize(name));
    const value = json[name] ?? null;
    try {
      if (field === undefined && !options.dropUndeclared) throw new ValueError("the type has no such attribute");
      if (field !== undefined && value !== null) object[field.name] = convert(field.type, value, options, depth);
    } catch (error) {
      throw within(name, error);
    }
  }
  return object;
}
