import { describe, expect, test } from "vitest";
import { errorsOf, inProcess } from "../support/in-process.js";
import { disk, manage, say, withVm } from "./setup.js";

const stopped = { node_name: "pve", power_state: "stopped" };
const CONFIG = ["CPU", "Memory", "Disk", "Network", "HWType", "Options", "Cloudinit"];
const VM_RIGHTS = ["VM.Allocate", "VM.Audit", "VM.Migrate", "VM.PowerMgmt", ...CONFIG.map((n) => `VM.Config.${n}`)];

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

  test.each([
    ["grown", disk(5), false],
    ["moved", disk(1, { datastore_id: "data" }), false],
    ["edited", disk(1, { serial: "ours" }), false],
    ["grown, after a wait for their lock", disk(5), true],
  ])("just before our write is not %s", async (_, scsi1, isLocked) => {
    const { vm, sim, stored, edit } = await withVm(stopped);
    let theirs;
    sim.requests.before({ when: "POST */config" }, async () => {
      if (theirs !== undefined) return;
      await edit({ scsi1: "local:1" });
      theirs = stored().config;
    });
    const reason = "can't lock file '/var/lock/qemu-server/lock-100.conf' - got timeout";
    if (isLocked) sim.faults.inject({ kind: "answer", status: 500, reason }, { when: "POST */config" });
    expect(await vm.failed({ disk: { scsi1 } })).toEqual([expect.stringContaining("has changed since the plan")]);
    expect(stored().config).toEqual(theirs);
  });

  test("is not confused with the first of two disks, when the second had to wait for its storage", async () => {
    const { vm, sim, edit, identity } = await withVm(stopped);
    let first;
    sim.requests.before({ when: "POST */config" }, async () => {
      if (first !== undefined) return;
      await edit({ scsi1: "local:1" });
      first = identity("scsi1");
    });
    const reason = "cfs-lock 'storage-shared' error: got lock request timeout";
    sim.faults.inject({ kind: "answer", status: 500, reason }, { when: "POST */config" });
    await vm.apply({ disk: { scsi1: disk(1), scsi2: disk(1, { datastore_id: "shared" }) } });
    expect(identity("scsi1")).toBe(first);
  });

  test("is taken if it holds the very volume that the plan names, also once that has moved", async () => {
    const { vm, edit, identity, stored } = await withVm({ ...stopped, disk: { scsi0: disk(1) } });
    const [existing_volume, data] = [vm.state.disk.scsi0.volume_id, identity("scsi0")];
    await vm.apply({ disk: null });
    const config = { ...stopped, disk: { scsi1: { existing_volume, datastore_id: "data" } } };
    await vm.resource.apply(config, { between: () => edit({ scsi1: existing_volume }) });
    expect([stored().config.scsi1, identity("scsi1")]).toEqual([expect.stringMatching(/^data:/), data]);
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

  test.each([
    ["a move", { datastore_id: "data" }, {}],
    ["a new format", { format: "qcow2" }, {}],
    ["a template", {}, { template: true }],
  ])("stops %s in the apply that gives it a slot", async (_, options, edit) => {
    const { vm, volume, writes } = await lent("local");
    const attached = { disk: { scsi1: disk(1), virtio0: { existing_volume: volume, ...options } }, ...edit };
    const refusal = [expect.stringContaining(`${volume}, which VM 200 uses as scsi3`)];
    expect([await vm.failed(attached), writes()]).toEqual([refusal, []]);
    await vm.apply({ disk: { scsi1: disk(1) } });
    expect([await vm.failed(attached), writes()]).toEqual([refusal, []]);
  });

  test("stops a migration by a token that sees no storage", async () => {
    const { sim, connect, volume, writes } = await lent("local");
    const resource = (await connect(sim.access.addToken({ "/vms": VM_RIGHTS }))).resource("proxmox_vm");
    await resource.import("100");
    const errors = await errorsOf(resource.apply({ ...stopped, ...disks(), node_name: "pve2" }));
    expect(errors.map(say)).toEqual([expect.stringMatching(`${volume}, which VM 200 uses.*Datastore.Audit`)]);
    expect(writes()).toEqual([]);
  });

  test("does not stop that token's migration if the other VM is on another node", async () => {
    const { sim, connect, stored, identity } = await lent("shared", "pve2");
    const resource = (await connect(sim.access.addToken({ "/vms": VM_RIGHTS }))).resource("proxmox_vm");
    await resource.import("100");
    await resource.apply({ ...stopped, ...disks({ datastore_id: "shared" }), node_name: "pve2" });
    expect([stored().node, identity("scsi3", 200)]).toEqual(["pve2", identity("scsi0")]);
  });

  test("does not stop a template that gives it up in the same apply", async () => {
    const { vm, identity, stored } = await lent("local");
    const data = identity("scsi0");
    await vm.apply({ disk: { scsi1: disk(1) }, template: true });
    expect([stored().config.template, identity("scsi3", 200)]).toEqual(["1", data]);
  });

  test("is not taken to be absent from a neighbour that is listed and cannot be read", async () => {
    const { vm, sim, writes } = await lent("local");
    sim.faults.inject(
      { kind: "answer", status: 403, reason: "Permission check failed" },
      { when: "GET */200/pending" },
    );
    expect(await vm.failed(disks({ datastore_id: "data" }))).toEqual([
      expect.stringContaining("Permission check failed"),
    ]);
    expect(writes()).toEqual([]);
  });

  test.each([
    ["a move", { disk: { scsi0: disk(1, { datastore_id: "data" }) } }, ["data"]],
    ["freeing", { disk: null, delete_removed_disks: true }, []],
  ])("is not suspected, before %s, in a neighbour that a pool's token sees destroyed", async (_, edit, storages) => {
    const world = await inProcess();
    const space = ["Datastore.AllocateSpace"];
    const rights = { "/pool/pool1": VM_RIGHTS, "/storage/local": space, "/storage/data": space };
    const core = await world.connect(world.sim.access.addToken(rights));
    const vm = manage(world, { ...stopped, pool_id: "pool1", disk: { scsi0: disk(1) } }, "proxmox_vm", core);
    await vm.apply();
    await world.sim.api("POST", "/nodes/pve/qemu", { vmid: 200, pool: "pool1" });
    world.sim.requests.before({ when: "GET */200/pending" }, () => world.sim.api("DELETE", "/nodes/pve/qemu/200"));
    await vm.apply(edit);
    const { scsi0, unused0 } = world.sim.vms.get(100).config;
    expect([scsi0, unused0].flatMap((line) => line?.split(":")[0] ?? [])).toEqual(storages);
    expect(world.sim.vms.ids()).toEqual([100]);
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

describe("a VM that has another's volume attached", () => {
  test.each(["a new", "an existing"])("does not become a template as %s VM", async (which) => {
    const { vm, world } = await withVm({ ...stopped, disk: { scsi0: disk(1) } });
    const existing_volume = vm.state.disk.scsi0.volume_id;
    const other = manage(world, { ...stopped, id: 200, disk: { scsi3: { existing_volume } } });
    if (which === "an existing") await other.apply();
    expect(await other.refused({ template: true })).toEqual([
      expect.stringContaining(`would rename ${existing_volume}, which belongs to VM 100`),
    ]);
  });

  test("does not become a template while a volume that the configuration lacks is attached", async () => {
    const { vm, sim, edit, stored } = await withVm(stopped);
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 200, scsi0: "local:1" });
    await edit({ scsi5: stored(200).config.scsi0 });
    expect(await vm.refused({ template: true })).toEqual([expect.stringContaining("Detach scsi5 first")]);
    await edit({ delete: "scsi5" });
    await vm.apply({ template: true });
    expect(stored().config.template).toBe("1");
  });

  test("may be planned as one under the ID that the volume bears", async () => {
    const disks = { scsi0: { existing_volume: "local:300/vm-300-disk-0.raw" } };
    const vm = manage(await inProcess(), { ...stopped, template: true, disk: disks });
    expect((await vm.plan({ id: 300 })).action).toBe("create");
    expect(await vm.refused({ id: 301 })).toEqual([expect.stringContaining("belongs to VM 300")]);
  });

  test("becomes one if the volume is a template's already, which keeps its name", async () => {
    const { vm, world, identity } = await withVm({ ...stopped, template: true, disk: { scsi0: disk(1) } });
    const disks = { scsi0: { existing_volume: vm.state.disk.scsi0.volume_id } };
    await manage(world, { ...stopped, id: 200, template: true, disk: disks }).apply();
    expect(identity("scsi0", 200)).toBe(identity("scsi0"));
  });
});
