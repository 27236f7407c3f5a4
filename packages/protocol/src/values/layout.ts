import { compareKeys, type AttributeTypes, type Type } from "./type.js";
import { normalize, type Value } from "./value.js";
import { Writer } from "./writer.js";

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** The name as msgpack, to be compared and copied without decoding. */
  readonly key: Uint8Array;
  /** Whether `Object.prototype` has this name too, so that a plain lookup could find that. */
  readonly inherited: boolean;
}

/** What the codecs need of an object type, worked out once for each. */
export interface Layout {
  /** In Terraform's order. */
  readonly fields: readonly Field[];
  readonly byName: ReadonlyMap<string, Field>;
  /** Every attribute null. Most attributes of a wide schema stay so, and one copy is cheaper than many stores. */
  readonly nulls: Readonly<Record<string, Value>>;
}

const layouts = new WeakMap<AttributeTypes, Layout>();

export function layoutOf(attributes: AttributeTypes): Layout {
  let layout = layouts.get(attributes);
  if (layout === undefined) layouts.set(attributes, (layout = createLayout(attributes)));
  return layout;
}

function createLayout(attributes: AttributeTypes): Layout {
  const fields = Object.entries(attributes)
    .sort(([a], [b]) => compareKeys(a, b))
    .map(([name, type]) => ({ name, type, key: encodeKey(name), inherited: name in Object.prototype }));
  // Unlike a loop of stores, JSON.parse leaves a wide object in the engine's fast representation.
  const nulls = JSON.parse(`{${fields.map(({ name }) => `${JSON.stringify(name)}:null`).join()}}`) as Layout["nulls"];
  return { fields, byName: new Map(fields.map((field) => [normalize(field.name), field])), nulls };
}

function encodeKey(name: string): Uint8Array {
  const writer = new Writer(name.length + 8);
  writer.string(name);
  return writer.finish();
}

/** Reads a field of an object, where one that is left out counts as null. */
export function fieldOf(object: Readonly<Record<string, Value>>, field: Field): Value {
  return field.inherited && !Object.hasOwn(object, field.name) ? null : (object[field.name] ?? null);
}
