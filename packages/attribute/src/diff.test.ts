import { describe, expect, test } from "vitest";
import { checkDelete, checkDeleteBody, deepEqual, isDefined, mapDiff, unknown, valueOrUndefined } from "./index.js";

test.each([[0], [false], [""], [[]], [{}]])("%j is a value", (value) => {
  expect(isDefined(value)).toBe(true);
  expect(valueOrUndefined(value)).toBe(value);
});

test.each([[null], [undefined], [unknown]])("absent value %#", (value) => {
  expect(isDefined(value)).toBe(false);
  expect(valueOrUndefined(value)).toBeUndefined();
});

test.each([
  ["removed", null, 1, ["key"]],
  ["zero removed", null, 0, ["key"]],
  ["whole block removed", undefined, false, ["key"]],
  ["unknown", unknown, 1, []],
  ["set to zero", 0, 1, []],
  ["never set", null, null, []],
  ["added", 1, null, []],
])("deletion: %s", (_name, plan, state, expected) => {
  const list: string[] = [];
  const body: string[] = [];
  checkDelete(plan, state, list, "key");
  checkDeleteBody(plan, state, { appendDelete: (key) => body.push(key) }, "key");
  expect([list, body]).toEqual([expected, expected]);
});

describe("mapDiff", () => {
  const state = { a: { n: 1 }, b: { n: 2 }, c: { n: 3 } };

  test("sorts keys into create, update and delete", () => {
    expect(mapDiff({ a: { n: 1 }, c: { n: 0 }, d: { n: 4 } }, state)).toEqual({
      create: [["d", { n: 4 }]],
      update: [["c", { n: 0 }, { n: 3 }]],
      delete: [["b", { n: 2 }]],
    });
  });

  test("a null plan or element deletes", () => {
    expect(mapDiff(null, state).delete.map(([key]) => key)).toEqual(["a", "b", "c"]);
    expect(mapDiff({ ...state, b: null }, state).delete).toEqual([["b", { n: 2 }]]);
  });

  test("an unknown plan or element deletes nothing", () => {
    const nothing = { create: [], update: [], delete: [] };
    expect(mapDiff(unknown, state)).toEqual(nothing);
    expect(mapDiff({ ...state, b: unknown }, state)).toEqual(nothing);
  });

  test("an element with an unknown inside is an update", () => {
    expect(mapDiff({ ...state, a: { n: unknown } }, state).update.map(([key]) => key)).toEqual(["a"]);
  });

  test("keys that objects inherit are ordinary keys", () => {
    expect(mapDiff({ constructor: 1 }, {}).create).toEqual([["constructor", 1]]);
  });
});

test("deepEqual tells apart what looks alike", () => {
  expect(deepEqual({ a: [1, { b: null }] }, { a: [1, { b: null }] })).toBe(true);
  expect(deepEqual([], {})).toBe(false);
  expect(deepEqual({ a: null }, { b: null })).toBe(false);
  expect(deepEqual([unknown], [unknown])).toBe(false);
});
