import type { Figure, Row } from "../row.js";
import { goLive, NODES, openWorkspace, planNothing, startCluster } from "../setting/cluster.js";
import { createFleet } from "../setting/fleet.js";

const FLEETS = [
  { size: 30, hasAgent: false },
  { size: 120, hasAgent: false },
  { size: 30, hasAgent: true },
];

export const requests: Row = {
  title: "requests in a no-change plan of running VMs on three nodes",
  rounds: 1,
  async measure(bench) {
    const figures: Figure[] = [];
    for (const { size, hasAgent } of FLEETS) {
      const sim = await startCluster(bench);
      const files = await createFleet(bench, sim, size, hasAgent);
      const workspace = await openWorkspace(bench, sim, { executable: bench.programs.binary }, files);
      goLive(sim);
      for (let round = 0; round < bench.rounds; round++) await planNothing(workspace);

      const log = sim.requests.all();
      const bytes = log.reduce((sum, request) => sum + request.bytes, 0) / bench.rounds;
      const atMost = size + NODES.length + 3 + (hasAgent ? size : 0);
      figures.push(
        { label: `${size} VMs${hasAgent ? " with an agent" : ""}`, value: log.length / bench.rounds, unit: "", atMost },
        { label: "  bytes of answers for each VM", value: bytes / size, unit: "" },
      );
    }
    return figures;
  },
};
