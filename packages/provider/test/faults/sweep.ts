import assert from "node:assert/strict";
import type { SeenRequest } from "@terramox/pve-simulator";
import type { Mishap } from "./mishaps.js";
import { checkPromises, keepsSecrets, resultOf } from "./promises.js";
import type { Scenario } from "./scenarios.js";
import { onStage, type Stage } from "./stage.js";

/** A scenario without any fault. */
export interface Rehearsal {
  readonly requests: readonly SeenRequest[];
  /** How many of the requests belong to the plan. */
  readonly planning: number;
  readonly result: ReturnType<typeof resultOf>;
}

export function rehearse(scenario: Scenario): Promise<Rehearsal> {
  return onStage(scenario, async (stage) => {
    const { requests } = stage.sim;
    let planning = 0;
    assert.equal(await stage.apply({ between: () => (planning = requests.all().length) }), undefined);
    checkPromises(stage);
    return { requests: requests.all(), planning, result: resultOf(stage) };
  });
}

/** Plays the scenario once for each request, and resolves to what went wrong. */
export async function atEachRequest(
  scenario: Scenario,
  places: readonly number[],
  play: (stage: Stage, nth: number) => Promise<void>,
): Promise<string[]> {
  const failures: string[] = [];
  for (const nth of places) {
    await onStage(scenario, (stage) =>
      play(stage, nth).catch((error: Error) => {
        const calls = stage.sim.requests
          .all()
          .map(
            ({ method, path, status }, index) => `${index + 1} ${method} ${path.replace(/UPID[^/]*/, "…")} ${status}`,
          );
        failures.push([`At request ${nth}: ${error.message}`, ...calls, ...stage.said].join("\n"));
      }),
    );
  }
  return failures;
}

/** Puts the mishap at each request in turn. `takeLog` gives what the provider has logged since it was last called. */
export async function sweep(scenario: Scenario, rehearsal: Rehearsal, mishap: Mishap, takeLog: () => string) {
  const places = rehearsal.requests.flatMap(({ method }, index) =>
    mishap.onlyWrites && method === "GET" ? [] : index + 1,
  );
  let hits = 0;
  const failures = await atEachRequest(scenario, places, async (stage, nth) => {
    const armed = mishap.arm(stage, nth);
    const error = await stage.apply();
    armed.remove();
    if (armed.hits > 0) hits++;
    checkPromises(stage);

    if (error !== undefined) {
      assert.equal(await stage.apply(), undefined, "The next apply failed too");
      checkPromises(stage);
    }
    assert.deepEqual(resultOf(stage), rehearsal.result);
    const next = await stage.resource.plan(scenario.to);
    assert.deepEqual(next.planned, next.prior);
    assert.equal(next.action, "no-op");
    keepsSecrets(stage, takeLog());
  });
  return { hits, failures };
}
