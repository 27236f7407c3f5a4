import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findCli } from "@terramox/acctest";
import { printFigures, type Row } from "./row.js";
import { clones } from "./rows/clones.js";
import { launch } from "./rows/launch.js";
import { memory } from "./rows/memory.js";
import { oneVm } from "./rows/one-vm.js";
import { plan } from "./rows/plan.js";
import { polling } from "./rows/polling.js";
import { requests } from "./rows/requests.js";
import { findPrograms } from "./setting/programs.js";

const ROWS: Readonly<Record<string, Row>> = { launch, memory, "one-vm": oneVm, requests, plan, polling, clones };

const USAGE = `Usage: npm run bench -- [options] [row...]

Rows (all by default):
${Object.entries(ROWS)
  .map(([name, { title }]) => `  ${name.padEnd(15)}${title}`)
  .join("\n")}

Options:
  --rounds N     Runs of each contestant, in place of the row's own number
  --no-build     Measure the last build
  --binary PATH  Measure this executable
  --script PATH  Measure this bundle for Node

TERRAMOX_TF names another CLI than Terraform 1.15.`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string" },
      "no-build": { type: "boolean" },
      binary: { type: "string" },
      script: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (process.platform !== "linux") throw new Error("The benchmark reads /proc, so it needs Linux.");
  if (!/^[1-9]\d*$/.test(values.rounds ?? "1")) throw new Error("--rounds takes a whole number from 1 on.");
  const rows = (positionals.length > 0 ? positionals : Object.keys(ROWS)).map((name) => {
    const row = Object.hasOwn(ROWS, name) ? ROWS[name] : undefined;
    if (row === undefined) throw new Error(`There is no row "${name}".\n\n${USAGE}`);
    return { name, ...row };
  });

  const cli = await findCli(process.env.TERRAMOX_TF ? {} : { kind: "terraform", minVersion: "1.15" });
  const scratch = await mkdtemp(join(tmpdir(), "bench-"));
  try {
    const programs = await findPrograms(scratch, values);
    const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}`;
    console.log(`${cli.kind} ${cli.version}, Node ${process.versions.node}, ${machine}`);
    for (const { name, title, rounds: usual, measure } of rows) {
      const rounds = Number(values.rounds ?? usual);
      console.log(`\n${name}: ${title} (rounds: ${rounds})`);
      const cleanUps: (() => Promise<void>)[] = [];
      try {
        printFigures(await measure({ cli, programs, scratch, rounds, defer: (cleanUp) => cleanUps.push(cleanUp) }));
      } finally {
        for (const cleanUp of cleanUps.reverse()) await cleanUp();
      }
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
