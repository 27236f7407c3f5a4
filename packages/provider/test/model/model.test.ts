import { blocks } from "@terramox/vm-subblocks";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { histories } from "./history.js";
import { liveThrough } from "./live-through.js";
import { OPTIONS } from "./options.js";

vi.mock("node:timers/promises", () => import("../faults/short-pauses.js"));

// One history that failed in a long run can be named, and is then shrunk.
const path = process.env.TERRAMOX_MODEL_HISTORY;
const numRuns = path ? 1 : 25;
const seed = Number(process.env.TERRAMOX_MODEL_SEED || 1);

test("the model covers every block", () => {
  expect(Object.keys(OPTIONS)).toEqual(expect.arrayContaining(Object.keys(blocks)));
});

test(`${numRuns} random histories from seed ${seed}`, { timeout: 600_000 }, async () => {
  const tally = { applies: 0, outsideEdits: 0 };
  await fc.assert(
    fc.asyncProperty(histories, (history) => liveThrough(history, tally)),
    { numRuns, seed, path, endOnFailure: !path, includeErrorInReport: true },
  );
  expect(tally.applies).toBeGreaterThan(numRuns);
});
