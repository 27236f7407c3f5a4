import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { createIdentity, firstAnswer } from "../measure/first-answer.js";
import { interleave, median, medianRatio } from "../measure/rounds.js";
import type { Figure, Row } from "../row.js";
import { CONTESTANTS } from "../setting/programs.js";

/** Enough for the npm package's code cache to be complete. */
const WARM_UP_ROUNDS = 10;
const UNCACHED = "npm, first launch ever";
const TARGETS: Partial<Record<string, number>> = { binary: 1.5, npm: 2.75 };

export const launch: Row = {
  title: "from the launch to the whole schema, over mutual TLS",
  rounds: 41,
  async measure({ programs, scratch, rounds }) {
    const identity = createIdentity();
    const names = [...CONTESTANTS, UNCACHED] as const;
    const run = async (name: (typeof names)[number]) =>
      name === UNCACHED
        ? firstAnswer(programs.npm, identity, await mkdtemp(join(scratch, "home-")))
        : firstAnswer(programs[name], identity, scratch);

    await interleave(WARM_UP_ROUNDS, CONTESTANTS, run);
    const samples = await interleave(rounds, names, run);
    const times = (name: (typeof names)[number]) => samples[name].map(({ milliseconds }) => milliseconds);
    return names.flatMap((name): Figure[] => {
      const kilobytes = Math.round(median(samples[name].map(({ bytes }) => bytes)) / 1000);
      const time: Figure = { label: `${name} (${kilobytes} kB of schema)`, value: median(times(name)), unit: "ms" };
      if (name === "Go") return [time];
      return [
        time,
        { label: "  against Go", value: medianRatio(times(name), times("Go")), unit: "x", atMost: TARGETS[name] },
      ];
    });
  },
};
