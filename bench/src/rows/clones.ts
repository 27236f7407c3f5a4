import { interleave, median, timed } from "../measure/rounds.js";
import type { Bench, Figure, Row } from "../row.js";
import { goLive, openWorkspace, startCluster } from "../setting/cluster.js";
import { BUILDS } from "../setting/programs.js";
import { clonesOfTemplate } from "../setting/template.js";

const CLONES = 50;
const PARALLELISM = 10;
const LATENCY_MS = 20;
const CLONE_MS = 2000;

/** What no client can go below: the task, and the simulator's delay of each call that a clone cannot do without. */
const DELAYS_MS = {
  "POST clone": LATENCY_MS + 40,
  "the clone task": CLONE_MS,
  "GET its status": LATENCY_MS + 2,
  "PUT config": LATENCY_MS + 23,
  "POST start": LATENCY_MS + 40,
  "GET that task's status": LATENCY_MS + 2,
};
const FLOOR_MS = (CLONES / PARALLELISM) * Object.values(DELAYS_MS).reduce((sum, delay) => sum + delay);

export const clones: Row = {
  title: "apply of 50 clones, each set up and started, with 20 ms of latency and 2 s clone tasks",
  rounds: 3,
  async measure(bench) {
    const samples = await interleave(bench.rounds, BUILDS, (build) => applyClones(bench, bench.programs[build]));
    const figures = BUILDS.flatMap((build): Figure[] => {
      const time = median(samples[build].map(({ milliseconds }) => milliseconds));
      const calls = median(samples[build].map(({ requests }) => requests));
      return [
        { label: `${build}: the whole command`, value: time / 1000, unit: "s" },
        { label: "  against the delays", value: time / FLOOR_MS, unit: "x", atMost: 1.25 },
        { label: "  requests for each clone, without polls", value: calls / CLONES, unit: "" },
      ];
    });
    return [{ label: "the simulator's delays alone", value: FLOOR_MS / 1000, unit: "s" }, ...figures];
  },
};

async function applyClones(bench: Bench, executable: string): Promise<{ milliseconds: number; requests: number }> {
  const sim = await startCluster(bench);
  const workspace = await openWorkspace(bench, sim, { executable }, clonesOfTemplate(sim, CLONES));
  goLive(sim);
  sim.timing.latency = LATENCY_MS;
  sim.timing.tasks = { qmclone: CLONE_MS };
  const milliseconds = await timed(() => workspace.run(["apply", "-auto-approve", `-parallelism=${PARALLELISM}`]));

  const running = sim.vms.ids().filter((id) => sim.vms.get(id).status === "running");
  if (running.length !== CLONES) throw new Error(`The apply left ${running.length} VMs running, not ${CLONES}.`);
  return { milliseconds, requests: sim.requests.all(({ path }) => !path.includes("/tasks/")).length };
}
