import * as a from "@terramox/attribute";
import * as fc from "fast-check";

const element = {
  name: a.string({ required: true, semanticEquals: (left, right) => left.toLowerCase() === right.toLowerCase() }),
  size: a.number({ default: 1 }),
  zone: a.string({ optional: true, computed: true }),
  id: a.string({ computed: true, planModifiers: [a.useStateForUnknown()] }),
  revision: a.string({ computed: true }),
};

/** Each kind of nesting, around an element that has every feature that planning treats specially. */
export const nestedSchema = {
  one: a.nested(element, { optional: true }),
  map: a.nestedMap(element, { optional: true }),
  list: a.nestedList(element, { optional: true }),
  keyed: a.nestedList(element, { optional: true, key: "name" }),
  set: a.nestedSet(element, { optional: true }),
  blocks: a.blockSet(element, { key: "name" }),
};

const late = <T>(value: fc.Arbitrary<T>) =>
  fc.oneof(
    { arbitrary: value, weight: 6 },
    value.map((known) => ({ late: known })),
  );
const optional = { requiredKeys: [], noNullPrototype: true };
const settings = fc.record(
  { size: late(fc.constantFrom(1, 2)), zone: late(fc.constantFrom("east", "west")) },
  optional,
);
const named = (letter: string) =>
  fc.tuple(fc.constantFrom(letter, letter.toUpperCase()), settings).map(([name, rest]) => ({ name, ...rest }));
const several = fc.shuffledSubarray(["a", "b", "c"]).chain((letters) => fc.tuple(...letters.map(named)));
const byKey = fc.record({ a: named("a"), b: late(named("b")) }, optional);

/** Configurations of `nestedSchema`, in which `{ late: value }` is unknown until apply. */
export const nestedConfig = fc.record(
  {
    one: late(named("a")),
    map: late(byKey),
    list: late(several),
    keyed: late(several),
    set: late(several),
    blocks: several,
  },
  optional,
);

/** Puts `stand(value)` in the place of each outermost `{ late: value }`. */
export function resolveLate(config: unknown, stand: (value: unknown) => unknown): never {
  if (typeof config !== "object" || config === null) return config as never;
  if ("late" in config) return stand(resolveLate(config.late, (value) => value)) as never;
  if (Array.isArray(config)) return config.map((child) => resolveLate(child, stand)) as never;
  return Object.fromEntries(Object.entries(config).map(([key, child]) => [key, resolveLate(child, stand)])) as never;
}
