import { ValueError } from "./error.js";
import { parseJson } from "./json-text.js";
import { checkDepth } from "./limits.js";

/** A Terraform type, spelled as Terraform spells it in JSON. Types are cached by identity: never mutate one. */
export type Type =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | readonly ["list", Type]
  | readonly ["set", Type]
  | readonly ["map", Type]
  | readonly ["tuple", readonly Type[]]
  | readonly ["object", AttributeTypes];

export interface AttributeTypes {
  readonly [name: string]: Type;
}

/** Reads a type from its JSON. Throws a `ValueError` for anything else. */
export function parseType(json: Uint8Array | string): Type {
  return toType(parseJson(json), 0);
}

export function toType(json: unknown, depth: number): Type {
  checkDepth(depth);
  if (json === "string" || json === "number" || json === "bool" || json === "dynamic") return json;
  if (Array.isArray(json)) {
    const [kind, inner, optional] = json as unknown[];
    const nested = (type: unknown): Type => toType(type, depth + 1);
    if (json.length === 2 && (kind === "list" || kind === "set" || kind === "map")) return [kind, nested(inner)];
    if (json.length === 2 && kind === "tuple" && Array.isArray(inner)) return [kind, inner.map(nested)];
    // A third element lists optional attributes. They guide conversion in Terraform and change no encoding.
    const fits = json.length === 2 || (json.length === 3 && Array.isArray(optional));
    if (fits && kind === "object" && typeof inner === "object" && inner !== null && !Array.isArray(inner)) {
      return [kind, Object.fromEntries(Object.entries(inner).map(([name, type]) => [name, nested(type)]))];
    }
  }
  throw new ValueError("not a Terraform type");
}

/** Whether `dynamic` occurs anywhere in the type. */
export function hasDynamic(type: Type): boolean {
  if (typeof type === "string") return type === "dynamic";
  let answer = dynamicTypes.get(type);
  if (answer === undefined) {
    if (type[0] === "tuple") answer = type[1].some(hasDynamic);
    else if (type[0] === "object") answer = Object.values(type[1]).some(hasDynamic);
    else answer = hasDynamic(type[1]);
    dynamicTypes.set(type, answer);
  }
  return answer;
}

const dynamicTypes = new WeakMap<object, boolean>();

/** The type's JSON with attributes sorted, as Terraform writes it. Equal types give equal text. */
export function formatType(type: Type): string {
  if (typeof type === "string") return `"${type}"`;
  if (type[0] === "tuple") return `["tuple",[${type[1].map(formatType).join(",")}]]`;
  if (type[0] !== "object") return `["${type[0]}",${formatType(type[1])}]`;
  const attributes = Object.entries(type[1])
    .sort(([a], [b]) => compareKeys(a, b))
    .map(([name, attribute]) => `${JSON.stringify(name)}:${formatType(attribute)}`);
  return `["object",{${attributes.join(",")}}]`;
}

/** Orders keys by their UTF-8 bytes, as Terraform does. JavaScript's own order differs beyond U+FFFF. */
export function compareKeys(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return (a.codePointAt(i) ?? 0) - (b.codePointAt(i) ?? 0);
  }
  return a.length - b.length;
}
