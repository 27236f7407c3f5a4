import { expect, test } from "vitest";
import { createDiagnostics, runValidators, unknown, validators as v, type Validator } from "../index.js";

function check(validator: Validator<never>, value: unknown) {
  const diagnostics = createDiagnostics();
  runValidators([validator], value as never, { path: ["x"], diagnostics: diagnostics.at("x") });
  return diagnostics.all;
}

const [set, unset] = [0, null];

test.each<[string, Validator<never>, unknown[], unknown[]]>([
  ["oneOf", v.oneOf("a", ""), ["a", ""], ["A"]],
  ["noneOf", v.noneOf(0), [1], [0]],
  ["range", v.range({ min: 0, max: 2 }), [0, 2], [-1, 2.5]],
  ["integer", v.integer(), [0, -3], [0.5]],
  ["length", v.length({ max: 1 }), ["", "😀"], ["ab"]],
  ["matches", v.matches(/^a/g), ["a", "a", "ab"], ["ba"]],
  ["duration", v.duration(), ["1m"], ["1"]],
  ["size", v.size({ min: 1, max: 2 }), [[1], { a: unknown }, [1, 2, unknown]], [[], {}, [1, 2, 3]]],
  [
    "unique",
    v.unique(),
    [
      [1, 2],
      [unknown, unknown],
    ],
    [[{ a: 1 }, { a: 1 }]],
  ],
  ["each", v.each(v.integer()), [[1, null, unknown], { a: 1 }], [[1, 0.5], { a: 0.5 }]],
  ["keys", v.keys(v.oneOf("a")), [{ a: 1 }], [{ b: unknown }]],
  [
    "exactlyOneOf",
    v.exactlyOneOf("a", "b"),
    [
      { a: set, b: unset },
      { a: set, b: unknown },
      { a: unset, b: unknown },
      { a: set, b: [] },
    ],
    [
      { a: set, b: set },
      { a: unset, b: unset },
    ],
  ],
  [
    "atLeastOneOf",
    v.atLeastOneOf("a", "b"),
    [
      { a: set, b: set },
      { a: unknown, b: unset },
    ],
    [{ a: unset, b: unset }],
  ],
  [
    "atMostOneOf",
    v.atMostOneOf("a", "b"),
    [
      { a: unset, b: unset },
      { a: set, b: unknown },
    ],
    [{ a: set, b: set }],
  ],
  [
    "allOrNoneOf",
    v.allOrNoneOf("a", "b"),
    [
      { a: unset, b: unset },
      { a: set, b: unknown },
    ],
    [{ a: unset, b: set }],
  ],
  [
    "requires",
    v.requires("a", "b"),
    [
      { a: unset, b: set },
      { a: set, b: unknown },
    ],
    [{ a: set, b: unset }],
  ],
])("%s", (_name, validator, accepted, refused) => {
  for (const value of accepted) expect(check(validator, value)).toEqual([]);
  for (const value of refused) expect(check(validator, value)).toHaveLength(1);
  expect(validator.description).toMatch(/\.$/);
});

test("a message names the element and the rule", () => {
  expect(check(v.each(v.range({ min: 1 })), [1, 0])).toEqual([
    { severity: "error", summary: "Invalid value", detail: "x[1] must be at least 1.", path: ["x", 1] },
  ]);
});

test("a rule that names no attribute of the object is the author's fault", () => {
  expect(() => check(v.atMostOneOf("a", "typo"), { a: 1 })).toThrow(/"typo"/);
});

test("bounds that nothing can meet are refused", () => {
  expect(() => v.range({ min: 2, max: 1 })).toThrow(/bounds/);
});
