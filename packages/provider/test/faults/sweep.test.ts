import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { MISHAPS } from "./mishaps.js";
import { SCENARIOS } from "./scenarios.js";
import { rehearse, sweep, type Rehearsal } from "./sweep.js";

vi.mock("node:timers/promises", () => import("./short-pauses.js"));

const log: string[] = [];
let injected = 0;

function takeLog(): string {
  expect(log).not.toEqual([]);
  return log.splice(0).join("");
}

beforeAll(() => {
  vi.stubEnv("TF_LOG_PROVIDER", "trace");
  const { write } = process.stderr;
  process.stderr.write = (line) => log.push(String(line)) > 0;
  return () => void (process.stderr.write = write);
});

afterAll(() => console.log(`${injected} faults injected`));

describe.each(SCENARIOS)("$name", (scenario) => {
  let rehearsal: Rehearsal;
  beforeAll(async () => void (rehearsal = await rehearse(scenario)));

  test.each(MISHAPS)("keeps the promises and converges: $name at each request", async (mishap) => {
    const { hits, failures } = await sweep(scenario, rehearsal, mishap, takeLog);
    injected += hits;
    expect(failures).toEqual([]);
    expect(hits).toBeGreaterThan(0);
  });
});
