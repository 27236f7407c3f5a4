import type { AnyAttribute } from "@terramox/attribute";
import type { Attributes } from "./sample.js";

const isObject = (value: unknown): value is Attributes =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The entries that `visit` gives a value for. */
export function mapEntries<T, U>(
  object: Readonly<Record<string, T>>,
  visit: (value: T, name: string) => U | undefined,
) {
  const entries = Object.entries(object).map(([name, value]) => [name, visit(value, name)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Record<string, U>;
}

export function mapLeaves(value: Attributes, visit: (leaf: unknown) => unknown): Attributes {
  return mapEntries(value, (child) => (isObject(child) ? mapLeaves(child, visit) : visit(child)));
}

/** The attributes of a state that `names` has too, without nulls. */
export function pick(state: Attributes, names: Attributes): Attributes {
  return mapLeaves(
    mapEntries(names, (_, name) => state[name]),
    (leaf) => leaf ?? undefined,
  );
}

/** The same value with every object written backwards. */
export function reversed(value: Attributes): Attributes {
  return Object.fromEntries(
    Object.entries(mapEntries(value, (child) => (isObject(child) ? reversed(child) : child))).reverse(),
  );
}

/** The leaves of `value` that `base` does not have. */
export function difference(value: Attributes, base: unknown): Attributes {
  return mapEntries(value, (child, name) => {
    const other = isObject(base) ? base[name] : undefined;
    if (JSON.stringify(child) === JSON.stringify(other)) return undefined;
    return isObject(child) ? difference(child, other) : child;
  });
}

/** A state without its nulls, and without the computed values that `config` does not give. */
export function configured(
  state: Attributes,
  config: unknown,
  schema: Readonly<Record<string, AnyAttribute>>,
): Attributes {
  return mapEntries(schema, ({ computed, nested }, name) => {
    const [value, given] = [state[name], isObject(config) ? config[name] : undefined];
    if (value === null || (computed && given === undefined)) return undefined;
    if (!nested || !isObject(value)) return value;
    if (nested.nesting !== "map") return configured(value, given, nested.attributes);
    return mapEntries(value, (slot, key) =>
      configured(slot as Attributes, (given as Attributes)?.[key], nested.attributes),
    );
  });
}
