import { decodeJson } from "./decode-json.js";
import { decodeMsgpack } from "./decode-msgpack.js";
import { encodeMsgpack } from "./encode-msgpack.js";
import type { Type } from "./type.js";
import type { Value } from "./value.js";

/** A value as it travels in requests and responses, which the protocol calls a DynamicValue. Empty means null. */
export interface EncodedValue {
  readonly msgpack?: Uint8Array;
  readonly json?: Uint8Array;
}

/**
 * Reads a value of the given type. An absent one is null, and an object comes with all its attributes. Refinements of
 * unknowns are dropped. Throws a `ValueError` if the data is malformed or of another type.
 */
export function decodeValue(type: Type, encoded: EncodedValue | undefined): Value {
  if (encoded?.msgpack?.length) return decodeMsgpack(type, encoded.msgpack);
  return encoded?.json?.length ? decodeJson(type, encoded.json) : null;
}

/**
 * Writes a value as msgpack. Attributes that an object leaves out are null. Throws a `ValueError` for what Terraform
 * would reject or crash on: another type, an undeclared attribute, NaN, mixed types in one collection.
 */
export function encodeValue(type: Type, value: Value): { readonly msgpack: Uint8Array } {
  return { msgpack: encodeMsgpack(type, value) };
}
