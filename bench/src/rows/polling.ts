import type { LoggedRequest } from "@terramox/pve-simulator";
import { median } from "../measure/rounds.js";
import type { Bench, Figure, Row } from "../row.js";
import { goLive, openWorkspace, startCluster } from "../setting/cluster.js";
import { clonesOfTemplate } from "../setting/template.js";

/** From 20 s down to 0.1 s, in steps that fall on ever other points between two polls. */
const LENGTHS_MS = Array.from({ length: 30 }, (_, index) => Math.round(20_000 * 0.833 ** index));
/** Only above 10 s can a task be polled once a second and still be noticed within a tenth of its length. */
const LONG_MS = 12_000;
const SHORT_MS = 500;

interface Wait {
  readonly length: number;
  /** From the task's end until the answer that tells of it. */
  readonly delay: number;
  /** The pauses between the polls, once the task was a long one. */
  readonly latePauses: readonly number[];
}

export const polling: Row = {
  title: "from the end of a task to our noticing, in 30 clone tasks of 0.1 to 20 s",
  rounds: 1,
  async measure(bench): Promise<Figure[]> {
    const waits: Wait[] = [];
    for (let round = 0; round < bench.rounds; round++) waits.push(...(await applyClones(bench)));
    const short = waits.filter(({ length }) => length <= SHORT_MS).map(({ delay }) => delay);
    const shares = waits.filter(({ length }) => length > SHORT_MS).map(({ delay, length }) => (100 * delay) / length);
    const shortestPause = Math.min(...waits.flatMap(({ latePauses }) => latePauses));
    return [
      { label: "tasks up to 0.5 s: median", value: median(short), unit: "ms" },
      { label: "  worst", value: Math.max(...short), unit: "ms", atMost: 50 },
      { label: "longer tasks, as a share of their length: median", value: median(shares), unit: "%" },
      { label: "  worst", value: Math.max(...shares), unit: "%", atMost: 10 },
      {
        label: "highest rate of polls after 12 s, against one a second",
        value: 1000 / shortestPause,
        unit: "x",
        atMost: 1,
      },
    ];
  },
};

async function applyClones(bench: Bench): Promise<Wait[]> {
  const sim = await startCluster(bench);
  const files = clonesOfTemplate(sim, LENGTHS_MS.length);
  const workspace = await openWorkspace(bench, sim, { executable: bench.programs.binary }, files);
  goLive(sim);
  const lengths = [...LENGTHS_MS];
  Object.defineProperty(sim.timing.tasks, "qmclone", { get: () => lengths.shift() });
  await workspace.run(["apply", "-auto-approve"]);

  return sim.tasks.all("qmclone").map(({ upid, startedAt, endedAt = NaN }) => {
    const isPoll = ({ path }: Pick<LoggedRequest, "path">) => decodeURIComponent(path).endsWith(`${upid}/status`);
    const polls = sim.requests.all(isPoll);
    const late = polls.map((poll) => poll.startedAt).filter((time) => time - startedAt >= LONG_MS);
    return {
      length: endedAt - startedAt,
      delay: (polls.at(-1)?.endedAt ?? NaN) - endedAt,
      latePauses: late.slice(1).map((time, index) => time - (late[index] ?? NaN)),
    };
  });
}
