import fc from "fast-check";
import { dynamic, hasDynamic, parseNumber, unknown, type Type, type Value } from "../src/values/index.js";

const text = fc
  .oneof(fc.string(), fc.string({ unit: "binary" }), fc.string({ minLength: 30, maxLength: 300 }))
  .map((s) => s.normalize());
const key = fc.oneof(text, fc.constantFrom("__proto__", "constructor", "toString", "", "10", "9", "\ufeff"));

const number = fc.oneof(
  fc.integer(),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
  fc.tuple(fc.bigInt(), fc.integer({ min: -40, max: 40 })).map(([digits, power]) => parseNumber(`${digits}e${power}`)),
);

function types(depth: number, leaves: readonly Type[]): fc.Arbitrary<Type> {
  if (depth === 0) return fc.constantFrom(...leaves);
  const inner = types(depth - 1, leaves);
  return fc.oneof(
    fc.constantFrom(...leaves),
    fc.tuple(fc.constantFrom("list", "set", "map"), inner) as fc.Arbitrary<Type>,
    fc.array(inner, { maxLength: 4 }).map((parts): Type => ["tuple", parts]),
    fc.array(fc.tuple(key, inner), { maxLength: 5 }).map((parts): Type => ["object", Object.fromEntries(parts)]),
  );
}

const concreteTypes = types(2, ["string", "number", "bool"]);

/** `chosen` stands in for every `dynamic`, which keeps the elements of collections alike. */
function values(type: Type, chosen: Type, holes: readonly Value[]): fc.Arbitrary<Value> {
  const of = (inner: Type) => values(inner, chosen, holes);
  const known = (): fc.Arbitrary<Value> => {
    if (type === "dynamic") return of(chosen).map((value) => dynamic(chosen, value));
    if (typeof type === "string") return { string: text, number, bool: fc.boolean() }[type];
    switch (type[0]) {
      case "list":
        return fc.array(of(type[1]), { maxLength: hasDynamic(type) ? 3 : 18, size: "small" });
      case "set":
        return fc.uniqueArray(of(type[1]), { maxLength: 4, selector: (value) => JSON.stringify(value) });
      case "map":
        return fc.array(fc.tuple(key, of(type[1])), { maxLength: 4 }).map(Object.fromEntries);
      case "tuple":
        return fc.tuple(...type[1].map(of));
      case "object":
        return fc
          .tuple(...Object.entries(type[1]).map(([name, inner]) => fc.tuple(fc.constant(name), of(inner))))
          .map(Object.fromEntries);
    }
  };
  return fc.oneof({ weight: 6, arbitrary: known() }, fc.constantFrom(...holes));
}

/** A random type with a value of it. */
export function typedValues({ unknowns }: { unknowns: boolean }) {
  return fc
    .tuple(types(3, ["string", "number", "bool", "dynamic"]), concreteTypes)
    .chain(([type, chosen]) =>
      values(type, chosen, unknowns ? [null, unknown] : [null]).map((value) => ({ type, value })),
    );
}

/** Terraform's state JSON, written without the code under test. */
export function toStateJson(value: Value): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toStateJson).join(", ")}]`;
  const branded = Object.getOwnPropertySymbols(value).length > 0;
  const parts = value as Record<string, Value>;
  if (branded && "decimal" in parts) return String(parts.decimal);
  if (branded) return `{"value": ${toStateJson(parts.value ?? null)}, "type": ${JSON.stringify(parts.type)}}`;
  return `{${Object.entries(parts).map(([name, part]) => `${JSON.stringify(name)}:\n${toStateJson(part)}`)}}`;
}
