import { checkUniform, withoutRepeats } from "./collection.js";
import { ValueError, within, withinSequence } from "./error.js";
import { layoutOf, type Field, type Layout } from "./layout.js";
import { checkDepth } from "./limits.js";
import { Reader } from "./reader.js";
import { parseType, type Type } from "./type.js";
import { dynamic, unknown, type Value } from "./value.js";

export function decodeMsgpack(type: Type, bytes: Uint8Array): Value {
  const reader = new Reader(bytes);
  const value = read(reader, type, 0);
  if (!reader.atEnd) throw new ValueError("more msgpack data follows the value");
  return value;
}

const refinedUnknown = 12;
// A map whose first key is 1, "is null". The other refinements only narrow an unknown, and may be dropped.
const certainlyNull = Uint8Array.of(0x01, 0xc3);

function read(reader: Reader, type: Type, depth: number): Value {
  if (reader.nil()) return null;
  const extension = reader.extension();
  if (extension !== undefined) {
    const isNull = extension.code === refinedUnknown && new Reader(extension.payload.subarray(1)).match(certainlyNull);
    return isNull ? null : unknown;
  }
  if (type === "string") return reader.string();
  if (type === "number") return reader.number();
  if (type === "bool") return reader.boolean();
  checkDepth(++depth);
  if (type === "dynamic") return readDynamic(reader, depth);
  switch (type[0]) {
    case "object":
      return readObject(reader, layoutOf(type[1]), depth);
    case "map":
      return readMap(reader, type[1], depth);
    case "tuple":
      return readTuple(reader, type[1], depth);
    case "list":
      return readElements(reader, "list", type[1], depth);
    case "set":
      return withoutRepeats(type[1], readElements(reader, "set", type[1], depth));
  }
}

function readDynamic(reader: Reader, depth: number): Value {
  if (reader.array("a type and a value") !== 2) throw new ValueError("expected a type and a value");
  const type = parseType(reader.string());
  const value = read(reader, type, depth);
  return type === "dynamic" ? value : dynamic(type, value);
}

function readElements(reader: Reader, kind: "list" | "set", element: Type, depth: number): Value[] {
  // The count is only a claim, so nothing is allocated for it in advance.
  const count = reader.array(`a ${kind}`);
  const elements: Value[] = [];
  try {
    while (elements.length < count) elements.push(read(reader, element, depth));
  } catch (error) {
    throw withinSequence(kind, elements.length, error);
  }
  checkUniform(element, elements);
  return elements;
}

function readTuple(reader: Reader, types: readonly Type[], depth: number): Value {
  const count = reader.array("a tuple");
  if (count !== types.length) throw new ValueError(`expected a tuple of ${types.length} elements, found ${count}`);
  return types.map((type, index) => {
    try {
      return read(reader, type, depth);
    } catch (error) {
      throw within(index, error);
    }
  });
}

function readMap(reader: Reader, element: Type, depth: number): Value {
  const count = reader.map("a map");
  const entries: [string, Value][] = [];
  while (entries.length < count) {
    const key = reader.string();
    try {
      entries.push([key, read(reader, element, depth)]);
    } catch (error) {
      throw within({ key }, error);
    }
  }
  const map = Object.fromEntries(entries);
  checkUniform(element, map);
  return map;
}

function readObject(reader: Reader, { fields, byName, nulls }: Layout, depth: number): Value {
  const count = reader.map("an object");
  if (count !== fields.length)
    throw new ValueError(`expected an object of ${fields.length} attributes, found ${count}`);
  const object = { ...nulls };
  // Terraform sends attributes in the layout's order. Names are decoded only from the first one that is out of it.
  let remaining: Set<Field> | undefined;
  for (const expected of fields) {
    let field: Field | undefined = expected;
    if (remaining !== undefined || !reader.match(expected.key)) {
      remaining ??= new Set(fields.slice(fields.indexOf(expected)));
      const name = reader.string();
      field = byName.get(name);
      if (field === undefined) throw new ValueError("the type has no such attribute", [name]);
      if (!remaining.delete(field)) throw new ValueError("the attribute occurs twice", [name]);
    }
    if (reader.nil()) continue;
    try {
      object[field.name] = read(reader, field.type, depth);
    } catch (error) {
      throw within(field.name, error);
    }
  }
  return object;
}
