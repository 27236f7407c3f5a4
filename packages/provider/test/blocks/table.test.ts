import { blocks, settings } from "@terramox/vm-subblocks";
import { expect, test } from "vitest";
import { table } from "./table.js";

test.each(Object.entries(blocks))("%s has a sample, with a slot out of range if it has slots", (name, block) => {
  expect(Object.keys(table[name]?.some.value ?? {})).toEqual([name]);
  expect(table[name]?.outOfRange !== undefined).toBe(JSON.stringify(block.resourceSchema()).includes("Keyed by slot"));
});

test("every setting is in a sample", () => {
  const sampled = Object.values(table).flatMap(({ changed, zero }) => Object.keys((zero ?? changed).value));
  expect(Object.keys(settings).filter((name) => !sampled.includes(name))).toEqual([]);
});
