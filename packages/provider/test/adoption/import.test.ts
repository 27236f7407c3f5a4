import { describe, expect, test } from "vitest";
import { converge, errorsOf, inProcess } from "../support/in-process.js";
import { matchingConfig, seedWeb } from "./web-vm.js";

describe.each(["proxmox_vm", "proxmox_cloned_vm"])("%s", (type) => {
  test.each(["104", "pve2/104", { id: 104 }])("a running VM imported by %j plans no change", async (by) => {
    const { sim, core, writes } = await inProcess();
    seedWeb(sim);
    const before = sim.vms.get(104);
    const vm = core.resource(type);
    expect(await vm.import(by)).toMatchObject({ id: 104, node_name: "pve2", pool_id: "pool1", status: "running" });
    expect(vm.identity).toEqual({ id: 104 });
    expect(await vm.apply({ ...matchingConfig, boot_order: ["scsi0"] })).toMatchObject({
      action: "no-op",
      warnings: [],
    });
    expect([writes(), sim.vms.get(104)]).toEqual([[], before]);
  });

  test("timeouts and policies are an update of the state alone", async () => {
    const { sim, core, writes } = await inProcess();
    seedWeb(sim);
    const vm = core.resource(type);
    await vm.import("104");
    const policies = { timeouts: { update: "1h" }, stop_on_destroy: true, reboot_after_update: true };
    const result = await converge(vm, { ...matchingConfig, ...policies, wait_for: { ip: "ipv4" } });
    expect([result.action, result.warnings, writes()]).toEqual(["update", [], []]);
  });
});

describe("with a minimal configuration", () => {
  test("proxmox_vm plans the removal of every device that is not named", async () => {
    const { sim, core } = await inProcess();
    seedWeb(sim);
    const vm = core.resource("proxmox_vm");
    await vm.import("104");
    const { action, planned, warnings } = await vm.plan({ node_name: "pve2" });
    expect([action, planned.disk, planned.network_device]).toEqual(["update", null, null]);
    expect(warnings.map(({ summary }) => summary).join()).toContain("scsi0");
  });

  test("proxmox_cloned_vm leaves them alone", async () => {
    const { sim, core, writes } = await inProcess();
    seedWeb(sim);
    const vm = core.resource("proxmox_cloned_vm");
    await vm.import("104");
    const { state, warnings } = await converge(vm, { node_name: "pve2" });
    expect([state.disk, warnings, writes()]).toEqual([null, [], []]);
  });
});

describe("a VM that is forgotten and imported again is not replaced for naming", () => {
  const image = { datastore_id: "local-lvm", size: "2", import_from: "local:import/disk.qcow2" };
  test.each([
    ["its image", "proxmox_vm", { disk: { scsi0: image } }],
    ["its template", "proxmox_cloned_vm", { clone: { source_vm_id: 9000 }, memory: { size: 1024 } }],
  ])("%s", async (_, type, origin) => {
    const { sim, core, writes } = await inProcess();
    sim.seed.vm(9000, { template: 1, scsi0: "local-lvm:base-9000-disk-0,size=2G" });
    const config = { id: 120, node_name: "pve", ...origin };
    await core.resource(type).apply(config);
    writes();
    const vm = core.resource(type);
    await vm.import("120");
    const { action, warnings } = await converge(vm, config);
    expect([action, warnings, writes()]).toEqual(["update", [], []]);
  });
});

test("another VM ID's disk stays out of the state, until the configuration names it", async () => {
  const { sim, core, writes } = await inProcess();
  sim.seed.vm(104, { scsi1: "local-lvm:vm-9999-disk-0,size=4G" });
  const vm = core.resource("proxmox_vm");
  expect((await vm.import("104")).disk).toBeNull();
  const disk = { scsi1: { existing_volume: "local-lvm:vm-9999-disk-0" } };
  expect((await converge(vm, { node_name: "pve", disk })).state.disk).toMatchObject({ scsi1: { size: "4G" } });
  expect(writes()).toEqual([]);
});

test.each([
  ["web", "Invalid import ID", /such as pve\/104/],
  ["pve/qemu/104", "Invalid import ID", /such as pve\/104/],
  ["300", "ID 300 belongs to a container", /LXC container on pve\b/],
  ["pve3/301", "The node of VM 301 does not answer", /once the node is back/],
  ["104", "VM 104 is not visible", /VM\.Audit on \/vms\/104/],
  ["pve2/104", "VM 104 is not visible", /VM\.Audit on \/vms\/104/],
  ["555", "There is no VM 555", /No node of the cluster has it/],
  [{ id: 555 }, "There is no VM 555", /No node of the cluster has it/],
  [{ id: 1.5 }, "Invalid value", /whole number|integer/],
])("an import of %j says: %s", async (by, summary, detail) => {
  const { sim, connect } = await inProcess();
  seedWeb(sim);
  sim.seed.container(300);
  sim.seed.vm(301, {}, { node: "pve3" });
  sim.nodes.down("pve3", "proxy-stopped");
  const core = await connect(sim.access.addToken({ "/vms/300": ["VM.Audit"], "/vms/301": ["VM.Audit"] }));
  const [error] = await errorsOf(core.resource("proxmox_vm").import(by));
  expect(error).toMatchObject({ summary, detail: expect.stringMatching(detail) });
  expect(error.detail).not.toContain("state rm");
});
