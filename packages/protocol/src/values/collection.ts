import { ValueError } from "./error.js";
import { formatNumber } from "./number.js";
import { hasDynamic, type Type } from "./type.js";
import { isBigNumber, isDynamic, isRecord, isSequence, isUnknown, type Value, type ValueRecord } from "./value.js";

/** Drops repeats from a set of primitives, as Terraform does. Two unknowns may turn out to differ, so they stay. */
export function withoutRepeats(element: Type, elements: Value[]): Value[] {
  if (elements.length < 2 || typeof element !== "string" || element === "dynamic") return elements;
  const seen = new Set<Value>();
  return elements.filter((value) => {
    const key = isBigNumber(value) ? formatNumber(value) : value;
    return isUnknown(value) || (!seen.has(key) && seen.add(key));
  });
}

/** Terraform crashes on a collection whose dynamic elements differ in type. */
export function checkUniform(element: Type, elements: readonly Value[] | ValueRecord): void {
  if (hasDynamic(element)) sharedType(element, Object.values(elements));
}

function sharedType(element: Type, elements: readonly Value[]): Type {
  let shared: Type = "dynamic";
  for (const value of elements) shared = unify(shared, concreteType(element, value));
  return shared;
}

/** What the value reveals about the dynamic parts of its type. `dynamic` stands for whatever it leaves open. */
function concreteType(type: Type, value: Value | undefined): Type {
  if (isDynamic(value)) return value.type;
  if (typeof type === "string" || !hasDynamic(type) || !(isSequence(value) || isRecord(value))) return "dynamic";
  const parts = value as ValueRecord;
  switch (type[0]) {
    case "tuple":
      return ["tuple", type[1].map((part, index) => concreteType(part, parts[index]))];
    case "object":
      return ["object", mapEntries(type[1], (part, name) => concreteType(part, parts[name]))];
    default:
      return [type[0], sharedType(type[1], Object.values(parts))];
  }
}

function unify(a: Type, b: Type | undefined): Type {
  if (a === b || b === "dynamic") return a;
  if (a === "dynamic" && b !== undefined) return b;
  if (typeof a !== "string" && typeof b === "object") {
    if (a[0] === "tuple" && b[0] === "tuple" && a[1].length === b[1].length) {
      return ["tuple", a[1].map((part, index) => unify(part, b[1][index]))];
    }
    if (a[0] === "object" && b[0] === "object" && Object.keys(a[1]).length === Object.keys(b[1]).length) {
      return ["object", mapEntries(a[1], (part, name) => unify(part, b[1][name]))];
    }
    if (a[0] !== "tuple" && a[0] !== "object" && b[0] === a[0]) return [a[0], unify(a[1], b[1])];
  }
  throw new ValueError("the elements of a collection must all have the same type");
}

function mapEntries(types: Readonly<Record<string, Type>>, map: (type: Type, name: string) => Type) {
  return Object.fromEntries(Object.entries(types).map(([name, type]) => [name, map(type, name)]));
}
