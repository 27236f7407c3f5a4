import { expect, it } from "vitest";
import { simulate } from "./harness.js";

it("a pool's row in the cluster-wide list sums up its running VMs", async () => {
  const { sim } = await simulate();
  for (const vmid of [100, 101, 102])
    await sim.api("POST", "/nodes/pve/qemu", { vmid, pool: "pool1", cores: 2, memory: 1024 });
  for (const vmid of [100, 101]) await sim.api("POST", `/nodes/pve/qemu/${vmid}/status/start`);
  await sim.clock.advance(20_000);
  expect(await sim.api("GET", "/cluster/resources")).toContainEqual(
    expect.objectContaining({ id: "/pool/pool1", maxcpu: 4, maxmem: 2 * 1024 ** 3 }),
  );
});
