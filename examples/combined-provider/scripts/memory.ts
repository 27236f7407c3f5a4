// Measures the memory of a plan with 20 aliased provider blocks, with and without get_provider_schema_optional.
import { findCli } from "@terramox/acctest";
import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { planWithAliases } from "../test/aliases.js";

const rounds = Number(process.argv[2] ?? 3);
const cli = await findCli();

/** Resident MiB of the CLI that this script runs, and of the providers under it. */
async function sample() {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="]);
  const processes = stdout
    .trim()
    .split("\n")
    .map((line) => {
      const [pid, parent, kib, ...name] = line.trim().split(/\s+/);
      return { pid: Number(pid), parent: Number(parent), mib: Number(kib) / 1024, name: name.join(" ") };
    });
  const own = processes.find(({ parent, name }) => parent === process.pid && name.endsWith(cli.kind));
  const providers = processes.filter(({ parent }) => parent === own?.pid);
  return { cli: own?.mib ?? 0, total: providers.reduce((sum, { mib }) => sum + mib, own?.mib ?? 0) };
}

async function measure(types: number, capability: boolean) {
  let done = false;
  const peak = { cli: 0, total: 0 };
  const planning = planWithAliases(20, { EXTRA_TYPES: String(types), SCHEMA_OPTIONAL: String(capability) });
  const stop = () => (done = true);
  planning.then(stop, stop);
  while (!done) {
    const now = await sample();
    peak.cli = Math.max(peak.cli, now.cli);
    peak.total = Math.max(peak.total, now.total);
    await setTimeout(100);
  }
  return { ...peak, builds: (await planning).events["schema of files"] ?? 0 };
}

const median = (values: number[]) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0);

console.log(`${cli.kind} ${cli.version}, Node ${process.versions.node}, medians of ${rounds} interleaved runs`);
const rows = [];
for (const types of [0, 500]) {
  const runs = [];
  for (let round = 0; round < rounds; round++)
    runs.push({ off: await measure(types, false), on: await measure(types, true) });
  for (const capability of ["off", "on"] as const) {
    const measured = runs.map((run) => run[capability]);
    rows.push({
      "resource types": types + 1,
      capability,
      "schema builds": median(measured.map(({ builds }) => builds)),
      "peak MiB of the CLI": median(measured.map(({ cli }) => cli)),
      "peak MiB of all processes": median(measured.map(({ total }) => total)),
    });
  }
}
console.table(rows);
