import { expect, test } from "vitest";
import { interleave, median, medianRatio } from "./rounds.js";

test("each round runs every contestant, and starts with the next one", async () => {
  let turn = 0;
  const samples = await interleave(3, ["a", "b", "c"], async () => turn++);
  expect(samples).toEqual({ a: [0, 5, 7], b: [1, 3, 8], c: [2, 4, 6] });
});

test("a median is of numbers, not of their spelling", () => {
  expect(median([100, 9, 20])).toBe(20);
  expect(median([100, 9, 20, 30])).toBe(25);
});

test("a ratio compares runs of the same round", () => {
  expect(medianRatio([2, 20, 30], [1, 10, 3])).toBe(2);
});
