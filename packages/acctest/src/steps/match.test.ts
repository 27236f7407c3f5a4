import { expect, test } from "vitest";
import { mismatches } from "./match.js";

test.for([
  [{ a: 1 }, { a: 1, b: 2 }, []],
  [{ a: null }, {}, []],
  [{ a: /^x/, b: (n: number) => n > 1 }, { a: "xy", b: 2 }, []],
  [{ a: null }, { a: false }, ["x.a: expected null, found false"]],
  [{ a: 0, b: "" }, {}, ["x.a: expected 0, found null", "x.b: expected '', found null"]],
  [{ a: /1/ }, { a: 1 }, ["x.a: expected /1/, found 1"]],
  [{}, { a: 1 }, ["x: expected {}, found { a: 1 }"]],
  [[], {}, ["x: expected [], found {}"]],
  [[1], [1, 2], ["x: expected [ 1 ], found [ 1, 2 ]"]],
  [[{ a: 1 }], [{ a: 2 }], ["x.0.a: expected 1, found 2"]],
  [{ a: { b: null } }, { a: null }, ["x.a: expected { b: null }, found null"]],
] as const)("%o against %o", ([expected, actual, lines]) => {
  expect(mismatches(expected, actual, "x")).toEqual(lines);
});
