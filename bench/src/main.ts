import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { findCli } from "@terramox/acctest";
import { checkPeer } from "./peer/executable.js";
import { peerRows } from "./peer/rows.js";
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

const list = (rows: Readonly<Record<string, Row>>): string =>
  Object.entries(rows)
    .map(([name, { title }]) => `  ${name.padEnd(17)}${title}`)
    .join("\n");

const USUAL_SIZE = 200;

const USAGE = `Usage: npm run bench -- [options] [row...]

Rows (all by default):
${list(ROWS)}

Rows that need --peer (and are then the default):
${list(peerRows("", USUAL_SIZE))}

Options:
  --peer PATH    The executable of bpg/proxmox 0.111, to compare with
  --size N       Objects in the peer's large plans, from 1 to 1000, in place of ${USUAL_SIZE}
  --rounds N     Runs of each contestant, in place of the row's own number
  --no-build     Measure the last build
  --binary PATH  Measure this executable
  --script PATH  Measure this bundle for Node

TERRAMOX_TF names another CLI than Terraform 1.15. With TERRAMOX_ACC=real, the rows that need --peer
run on the host that PROXMOX_VE_* names: see docs/performance.md.`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      peer: { type: "string" },
      size: { type: "string", default: String(USUAL_SIZE) },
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
  if (!/^([1-9]\d{0,2}|1000)$/.test(values.size)) throw new Error("--size takes a whole number from 1 to 1000.");
  // npm runs this in the repository's root, and a relative path means one from where it was called.
  const peer = values.peer && resolve(process.env.INIT_CWD ?? "", values.peer);
  if (peer) checkPeer(peer);
  const usual = peer ? peerRows(peer, Number(values.size)) : ROWS;
  const known = new Map(Object.entries({ ...ROWS, ...usual }));
  const rows = (positionals.length > 0 ? positionals : Object.keys(usual)).map((name) => {
    const row = known.get(name);
    if (row !== undefined) return { name, ...row };
    if (Object.hasOwn(peerRows("", USUAL_SIZE), name)) throw new Error(`The row "${name}" needs --peer.`);
    throw new Error(`There is no row "${name}".\n\n${USAGE}`);
  });

  const cli = await findCli(process.env.TERRAMOX_TF ? {} : { kind: "terraform", minVersion: "1.15" });
  const scratch = await mkdtemp(join(tmpdir(), "bench-"));
  try {
    const programs = await findPrograms(scratch, values);
    const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}`;
    console.log(`${cli.kind} ${cli.version}, Node ${process.versions.node}, ${machine}`);
    for (const { name, title, rounds: ownRounds, measure } of rows) {
      const rounds = Number(values.rounds ?? ownRounds);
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
