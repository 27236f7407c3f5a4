import type { Attributes, Path } from "@terramox/attribute";
import type { AttributePath, PathStep, Type } from "@terramox/protocol/values";
import { contains, isSingle } from "./layout.js";

/** Tells attribute names from map keys. The path ends at a set, and where the type has no such step. */
export function toAttributePath(root: Type, path: Path): AttributePath {
  const steps: PathStep[] = [];
  let type: Type | undefined = root;
  for (const step of path) {
    if (typeof type === "string") break;
    const parent: Exclude<Type, string> = type;
    type = typeAt(parent, step);
    if (type === undefined) break;
    steps.push(parent[0] === "map" ? { key: String(step) } : step);
  }
  return steps;
}

export function fromAttributePath(path: AttributePath): Path {
  return path.map((step) => (typeof step === "object" ? step.key : step));
}

/** The type one step further down. Undefined inside a set, which has no steps. */
export function typeAt(type: Exclude<Type, string>, step: string | number): Type | undefined {
  switch (type[0]) {
    case "object":
      return typeof step === "string" && Object.hasOwn(type[1], step) ? type[1][step] : undefined;
    case "tuple":
      return typeof step === "number" ? type[1][step] : undefined;
    case "list":
      return typeof step === "number" ? type[1] : undefined;
    case "map":
      return type[1];
    case "set":
      return undefined;
  }
}

/** Whether the value at the path is, lies in or holds a sensitive or write-only attribute. */
export function isSecret(attributes: Attributes, [name, ...rest]: Path): boolean {
  const attribute = name === undefined || !Object.hasOwn(attributes, name) ? undefined : attributes[name];
  if (attribute === undefined) return true;
  const { nested, sensitive, writeOnly } = attribute;
  if (sensitive || writeOnly || nested === undefined) return sensitive || writeOnly;
  const below = isSingle(nested) ? rest : rest.slice(1);
  return below.length > 0
    ? isSecret(nested.attributes, below)
    : contains(attribute, (child) => child.sensitive || child.writeOnly);
}
