import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import fc from "fast-check";
import { setTimeout } from "../faults/short-pauses.js";
import { histories } from "./history.js";
import { liveThrough } from "./live-through.js";

// The model test for as many applies as are wanted. It goes on after a failure, so that one run finds all it can.
const wanted = Number(process.env.TERRAMOX_MODEL_APPLIES || 10_000);
const seed = Number(process.env.TERRAMOX_MODEL_SEED || 1);

Object.assign(timers, { setTimeout });
syncBuiltinESMExports();

const tally = { histories: 0, applies: 0, outsideEdits: 0, failures: 0 };
while (tally.applies < wanted) {
  const path = String(tally.histories++);
  const [history] = fc.sample(histories, { seed, path, numRuns: 1 });
  await liveThrough(history, tally).catch((error: Error) => {
    tally.failures++;
    process.exitCode = 1;
    console.error(`FAILED with TERRAMOX_MODEL_SEED=${seed} TERRAMOX_MODEL_HISTORY=${path}: ${error.message}\n`);
  });
  if (tally.histories % 25 === 0 || tally.applies >= wanted) console.log(`Seed ${seed}:`, JSON.stringify(tally));
}
