import { describe, expect, test } from "vitest";
import { cluster, createVms, launched } from "./setup.js";

/** A launch that has refreshed all its VMs, so that it holds the cluster's list and those of the nodes. */
async function withListsFetched() {
  const sim = await cluster();
  const managed = await createVms(sim, 3, (index) => ({ node_name: "pve", name: `vm-${index}` }));
  const { core, load } = await launched(sim);
  for (const vm of managed) await load(vm).refresh();
  expect(sim.requests.all("GET /nodes/pve/qemu")).toHaveLength(1);
  const read = (config: { id: number } | { name: string }) => core.readDataSource("proxmox_vm", config);
  return { core, read, vm: load(managed[0]), config: managed[0].config };
}

describe("a read after our own write sees", () => {
  test.each([
    { change: { power_state: "stopped" }, seen: { status: "stopped" } },
    { change: { pool_id: "pool1" }, seen: { pool_id: "pool1" } },
    { change: { node_name: "pve2", power_state: "stopped" }, seen: { current_node: "pve2", status: "stopped" } },
  ])("$change", async ({ change, seen }) => {
    const { read, vm, config } = await withListsFetched();
    await vm.apply({ ...config, ...change });
    expect(await read({ id: 100 })).toMatchObject(seen);
    expect(await vm.refresh()).toMatchObject(seen);
  });

  test("a new name", async () => {
    const { read, vm, config } = await withListsFetched();
    await vm.apply({ ...config, name: "renamed" });
    expect(await read({ name: "renamed" })).toMatchObject({ id: 100 });
  });

  test("a new VM", async () => {
    const { core, read } = await withListsFetched();
    await core.resource("proxmox_vm").apply({ node_name: "pve", name: "new", pool_id: "pool1" });
    expect(await read({ name: "new" })).toMatchObject({ id: 103, status: "running", pool_id: "pool1" });
  });

  test("that a VM is gone", async () => {
    const { read, vm } = await withListsFetched();
    await vm.destroy();
    await expect(read({ name: "vm-0" })).rejects.toThrow("No VM is named vm-0");
  });
});

test("a status is the node's, while the cluster's list still shows the old one", async () => {
  const sim = await cluster();
  const vms = await createVms(sim, 4);
  await sim.clock.advance(10_000);
  for (const { state } of vms) await sim.api("POST", `/nodes/${state.node_name}/qemu/${state.id}/status/stop`);
  const listed = () => sim.api("GET", "/cluster/resources", { type: "vm" });

  const { load } = await launched(sim);
  const states = await Promise.all(vms.map((vm) => load(vm).refresh()));
  expect(states).toMatchObject(vms.map(() => ({ status: "stopped", power_state: "stopped" })));
  expect(await listed()).toMatchObject(vms.map(() => ({ status: "running" })));
});
