import { expect, test } from "vitest";
import { inProcess } from "../support/in-process.js";
import { disk, manage, withVm } from "./setup.js";

const CONFIG = ["CPU", "Memory", "Disk", "Network", "HWType", "Options", "Cloudinit"].map(
  (name) => `VM.Config.${name}`,
);
const POOL_ONLY = {
  "/pool/pool1": ["VM.Allocate", "VM.Audit", "VM.Clone", "VM.PowerMgmt", ...CONFIG],
  "/storage/local": ["Datastore.AllocateSpace"],
  "/sdn/zones/localnetwork/vmbr0": ["SDN.Use"],
};

async function inPool(config = {}) {
  const world = await inProcess();
  const core = await world.connect(world.sim.access.addToken(POOL_ONLY));
  const vm = manage(world, { pool_id: "pool1", ...config }, "proxmox_vm", core);
  return { ...world, vm, created: await vm.apply() };
}

test("a token that is limited to a pool creates, tags, edits and destroys", async () => {
  const { vm, sim, created } = await inPool({
    tags: ["a"],
    disk: { scsi0: disk(1) },
    network_device: { net0: { bridge: "vmbr0" } },
  });
  expect(created.writes.slice(0, 2)).toEqual([
    ["POST /", expect.objectContaining({ pool: "pool1" })],
    ["PUT /config", { tags: "a" }],
  ]);
  await vm.apply({ memory: { size: 1024 }, disk: { scsi0: disk(2) } });
  await vm.resource.destroy();
  expect(sim.vms.ids()).toEqual([]);
});

test("a 403 is not a deletion, unless the ID is free", async () => {
  const { vm, sim } = await inPool({ power_state: "stopped" });
  await sim.api("PUT", "/pools", { poolid: "pool1", vms: "100", delete: 1 });
  expect(await vm.refused()).toEqual([expect.stringMatching(/VM 100 is not visible: .*VM\.Audit on \/vms\/100/)]);
  await sim.api("DELETE", "/nodes/pve/qemu/100");
  expect((await vm.plan()).action).toBe("create");
});

test("a missing privilege is named with its path", async () => {
  const { vm } = await inPool();
  expect(await vm.failed({ network_device: { net0: { bridge: "vmbr1" } } })).toEqual([
    expect.stringContaining("Grant SDN.Use on /sdn/zones/localnetwork/vmbr1"),
  ]);
});

test("a raw device with a token points to mappings, which work", async () => {
  const { vm, stored } = await withVm({ power_state: "stopped" });
  expect(await vm.failed({ hostpci: { hostpci0: { id: "0000:01:00.0" } } })).toEqual([
    expect.stringMatching(/^hostpci\["hostpci0"\][^]*set mapping/),
  ]);
  await vm.apply({ hostpci: { hostpci0: { mapping: "gpu" } } });
  expect(stored().config.hostpci0).toBe("mapping=gpu");
});

test("a token edits a VM that has root-only options, since they are not sent again", async () => {
  const { vm, edit } = await withVm({ power_state: "stopped" });
  await edit({ affinity: "0-1", hugepages: "2" });
  const { writes } = await vm.apply({ cpu: { affinity: "0-1", cores: 2 }, memory: { hugepages: "2", size: 1024 } });
  expect(writes).toEqual([["PUT /config", { cores: "2", memory: "1024" }]]);
});

test("a password login outlives its ticket", async () => {
  const { vm, sim, stored } = await withVm({}, { login: "root" });
  sim.requests.before({ when: "PUT */config" }, () => sim.access.expireTickets());
  await vm.apply({ name: "b" });
  expect(stored().config.name).toBe("b");
});
