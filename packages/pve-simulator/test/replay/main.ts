// Prints the steps that do not match: `tsx test/replay/main.ts [NAME | PREFIX*]...`. SEED chooses the seed.
import { readRecording, recordingNames } from "./recording.js";
import { describeMismatch, replay } from "./replay.js";

const patterns = process.argv.slice(2).map((pattern) => new RegExp(`^${pattern.replaceAll("*", ".*")}$`));
const chosen = recordingNames().filter(
  (name) => patterns.length === 0 || patterns.some((pattern) => pattern.test(name)),
);
let [steps, unmatched] = [0, 0];

for (const recording of chosen.map(readRecording)) {
  const mismatches = await replay(recording, Number(process.env.SEED ?? 1)).catch(
    (error) => new Map([[0, [String(error)]]]),
  );
  for (const [index, found] of mismatches) console.log(describeMismatch(recording, index, found));
  steps += recording.steps.length;
  unmatched += mismatches.size;
}
console.log(`${unmatched} of ${steps} steps in ${chosen.length} recordings do not match`);
process.exitCode = unmatched > 0 ? 1 : 0;
