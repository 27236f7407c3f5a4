import { describe, expect, test } from "vitest";
import { errorsOf } from "../support/in-process.js";
import { disk, say, withVm } from "./setup.js";

const stopped = { node_name: "pve", power_state: "stopped" };

describe("a slot that someone fills after the plan", () => {
  test.each([
    ["a larger disk", "scsi1", { disk: { scsi1: disk(5) } }],
    ["a disk on another storage", "scsi1", { disk: { scsi1: disk(1, { datastore_id: "data" }) } }],
    ["an image", "scsi1", { disk: { scsi1: { datastore_id: "local", import_from: "local:import/disk.qcow2" } } }],
    ["an EFI disk", "efidisk0", { efi_disk: { datastore_id: "data" } }],
    ["a TPM", "tpmstate0", { tpm_state: { datastore_id: "data" } }],
  ])("is not taken for %s", async (_, slot, edit) => {
    const { vm, sim, stored, writes } = await withVm(stopped);
    let theirs;
    const between = async () => {
      await sim.api("POST", "/nodes/pve/qemu/100/config", { [slot]: "local:1" });
      theirs = stored().config;
      writes();
    };
    expect((await errorsOf(vm.resource.apply({ ...stopped, ...edit }, { between }))).map(say)).toEqual([
      expect.stringContaining(`${slot} of VM 100 has changed since the plan`),
    ]);
    expect([writes(), stored().config]).toEqual([[], theirs]);
  });

  test("is not taken from a host device", async () => {
    const { vm, sim, stored } = await withVm(stopped);
    const between = () => sim.vms.edit(100, { scsi1: "/dev/disk/by-id/ata-a,size=1G" });
    const attempt = vm.resource.apply({ ...stopped, disk: { scsi1: disk(1) } }, { between });
    expect((await errorsOf(attempt)).map(say)).toContainEqual(expect.stringContaining("has changed since the plan"));
    expect(stored().config.scsi1).toBe("/dev/disk/by-id/ata-a,size=1G");
  });

  test("is not taken half-way through the apply, and the next plan shows the disk", async () => {
    const { vm, sim, stored } = await withVm(stopped);
    sim.requests.before({ when: "POST */migrate" }, () =>
      sim.api("POST", "/nodes/pve/qemu/100/config", { scsi1: "local:1" }),
    );
    const edit = { node_name: "pve2", disk: { scsi1: disk(5) } };
    expect(await vm.failed(edit)).toEqual([expect.stringContaining("scsi1 of VM 100 has changed since the plan")]);
    expect(stored().config.scsi1).toMatch(/size=1G/);
    expect((await vm.plan(edit)).prior.disk.scsi1.size).toBe("1G");
  });
});

describe("a volume that another VM has attached", () => {
  async function lent(datastore_id: string, node = "pve") {
    const context = await withVm({ ...stopped, disk: { scsi0: disk(1, { datastore_id }), scsi1: disk(1) } });
    const volume = context.vm.state.disk.scsi0.volume_id;
    await context.sim.api("POST", `/nodes/${node}/qemu`, { vmid: 200, scsi3: volume });
    context.writes();
    return { ...context, volume };
  }
  const disks = (first = {}, second = {}) => ({ disk: { scsi0: disk(1, first), scsi1: disk(1, second) } });

  test.each([
    ["a move", "local", "pve", disks({ datastore_id: "data" })],
    ["a move off shared storage", "shared", "pve2", disks({ datastore_id: "data" })],
    ["a new format", "local", "pve", disks({ format: "qcow2" })],
    ["a migration", "local", "pve", { node_name: "pve2" }],
    ["a template", "local", "pve", { template: true }],
  ])("stops %s until it is given back", async (_, storage, node, edit) => {
    const { vm, sim, volume, writes, identity } = await lent(storage, node);
    const data = identity("scsi0");
    expect(await vm.failed(edit)).toEqual([expect.stringContaining(`${volume}, which VM 200 uses as scsi3`)]);
    expect([writes(), identity("scsi3", 200)]).toEqual([[], data]);
    await sim.api("PUT", `/nodes/${node}/qemu/200/config`, { delete: "scsi3" });
    await vm.apply(edit);
    expect(identity("scsi0")).toBe(data);
  });

  test("stops a migration even as an unused disk", async () => {
    const { vm, volume } = await lent("local");
    await vm.apply({ disk: null });
    expect(await vm.failed({ node_name: "pve2" })).toEqual([expect.stringContaining(`${volume}, which VM 200 uses`)]);
  });

  test("is not mistaken for one of the same name on another node's local storage", async () => {
    const both = (datastore_id?: string) => ({
      disk: {
        scsi0: disk(1, { datastore_id: datastore_id ?? "local-lvm" }),
        scsi1: disk(1, { datastore_id: datastore_id ?? "shared" }),
      },
    });
    const { vm, sim, stored } = await withVm({ ...stopped, ...both() });
    sim.seed.vm(200, { scsi0: `${vm.state.disk.scsi0.volume_id},size=1G` }, { node: "pve2" });
    await vm.apply(both("data"));
    expect(stored().config.scsi0).toMatch(/^data:/);
  });

  test("stops nothing that leaves it where it is", async () => {
    const { vm, identity } = await lent("shared");
    await vm.apply(disks({ datastore_id: "shared" }, { datastore_id: "data" }));
    await vm.apply({ node_name: "pve2" });
    expect(identity("scsi3", 200)).toBe(identity("scsi0"));
  });

  test("is not suspected on a node that is down", async () => {
    const { vm, sim, stored } = await withVm({ ...stopped, disk: { scsi0: disk(1, { datastore_id: "shared" }) } });
    await sim.api("POST", "/nodes/pve2/qemu", { vmid: 200 });
    sim.nodes.down("pve2");
    await vm.apply({ disk: { scsi0: disk(1) } });
    expect(stored().config.scsi0).toMatch(/^local:/);
  });
});
