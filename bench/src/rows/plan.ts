import { interleave, median, medianRatio } from "../measure/rounds.js";
import { createMeter, type Usage } from "../measure/usage.js";
import type { Bench, Figure, Row } from "../row.js";
import { goLive, openWorkspace, planNothing, startCluster } from "../setting/cluster.js";
import { createFleet } from "../setting/fleet.js";
import { BUILDS } from "../setting/programs.js";

type Plans = Map<string, () => Promise<Usage>>;

export const plan: Row = {
  title: "no-change plan of 1,000 VMs with two disks, a NIC and cloud-init",
  rounds: 3,
  async measure(bench) {
    const plans: Plans = new Map([...(await plansOf(bench, 100)), ...(await plansOf(bench, 1000))]);
    const samples = await interleave(bench.rounds, [...plans.keys()], async (name) => plans.get(name)?.());

    return BUILDS.flatMap((build): Figure[] => {
      const of = (key: keyof Usage, size = 1000) =>
        (samples[`${build} ${size}`] ?? []).map((usage) => usage?.[key] ?? NaN);
      const share = 100 * medianRatio(of("providerCpu"), of("cliCpu"));
      return [
        { label: `${build}: time`, value: median(of("wall")), unit: "s" },
        { label: "  time of 100 VMs", value: median(of("wall", 100)), unit: "s" },
        { label: "  1,000 against 100", value: medianRatio(of("wall"), of("wall", 100)), unit: "x", atMost: 11 },
        { label: "  CPU of the CLI", value: median(of("cliCpu")), unit: "s" },
        { label: "  CPU of the provider", value: median(of("providerCpu")), unit: "s" },
        { label: "  provider against CLI", value: share, unit: "%", atMost: 35 },
        { label: "  peak memory of the provider", value: median(of("providerMemory")), unit: "MiB", atMost: 150 },
      ];
    });
  },
};

/** A plan with each build, of the same VMs in a cluster that has no others. */
async function plansOf(bench: Bench, size: number): Promise<Plans> {
  const sim = await startCluster(bench);
  const files = await createFleet(bench, sim, size);
  goLive(sim);
  const plans: Plans = new Map();
  for (const build of BUILDS) {
    const meter = await createMeter(bench.scratch, bench.programs[build]);
    const workspace = await openWorkspace(bench, sim, meter, files);
    plans.set(`${build} ${size}`, () => meter.measure(() => planNothing(workspace)));
  }
  return plans;
}
