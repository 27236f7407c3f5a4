import { knownAfterApply } from "@terramox/framework/testing";
import { describe, expect, test } from "vitest";
import { errorsOf, inProcess } from "../support/in-process.js";
import { disk, GIB, manage, say, withVm } from "./setup.js";

const calls = ({ writes }) => writes.map(([call]) => call);

describe("a removal that is still pending", () => {
  const devices = {
    disk: { scsi0: disk(1, { ssd: true }), sata0: disk(1) },
    efi_disk: { datastore_id: "local", type: "4m" },
    tpm_state: { datastore_id: "local", version: "v2.0" },
    network_device: { net0: { bridge: "vmbr0" } },
  };
  const none = { disk: null, efi_disk: null, tpm_state: null, network_device: null };

  test.each([{}, { power_state: "stopped" }])(
    "is taken back with its volume, MAC and boot order, with %j",
    async (more) => {
      const { vm, stored, sim } = await withVm({ ...devices, hotplug: [], delete_removed_disks: true });
      const before = stored().config;
      await vm.apply(none);
      await vm.apply({ ...devices, ...more });
      await vm.apply({ power_state: "stopped" });
      expect(stored().config).toEqual(before);
      expect(sim.volumes.all(100)).toHaveLength(4);
    },
  );

  test("comes back with the options that are asked for now", async () => {
    const { vm, stored, identity } = await withVm({ disk: devices.disk });
    const volume = identity("scsi0");
    await vm.apply({ disk: null });
    await vm.apply({ disk: { scsi0: disk(1, { backup: false }) }, power_state: "stopped" });
    expect([identity("scsi0"), stored().config.scsi0]).toEqual([
      volume,
      expect.stringMatching(/raw,backup=0,size=1G$/),
    ]);
  });

  test("gives way to a new volume of another size, and the plan says what becomes of the old one", async () => {
    const { vm, sim } = await withVm({ disk: { sata0: disk(1) } });
    const old = vm.state.disk.sata0.volume_id;
    await vm.apply({ disk: null });
    expect((await vm.apply({ disk: { sata0: disk(2) } })).warnings).toContainEqual(
      expect.stringContaining(`will be detached: ${old} is kept`),
    );
    await vm.apply({ power_state: "stopped" });
    expect([sim.volumes.of(100, "sata0").size, vm.state.unused_disks]).toEqual([2 * GIB, [old]]);
  });

  test("is taken back on a stopped VM too, after a write that failed half-way", async () => {
    const { vm, identity } = await withVm({ power_state: "stopped", disk: { scsi1: disk(1) } });
    const volume = identity("scsi1");
    await vm.failed({ disk: { scsi2: disk(1, { datastore_id: "local-lvm", format: "qcow2" }) } });
    await vm.apply();
    expect(identity("scsi1")).toBe(volume);
  });

  test("is taken back under the configured boot order, and the plan says only that the volume is back", async () => {
    const both = { sata0: disk(1), sata1: disk(1) };
    const { vm, stored } = await withVm({ disk: both, boot_order: ["sata0", "sata1"], delete_removed_disks: true });
    await vm.apply({ disk: { sata1: disk(1) }, boot_order: ["sata1"] });
    const { warnings } = await vm.apply({ disk: both, power_state: "stopped" });
    expect([warnings, stored().config.boot]).toEqual([
      [expect.stringContaining("sata0 of VM 100 gets its old volume back")],
      "order=sata1",
    ]);
  });

  test("is taken back from a CD-ROM that was to have the slot", async () => {
    const { vm, stored } = await withVm({ disk: { ide0: disk(1) } });
    const before = stored().config;
    await vm.apply({ disk: null, cdrom: { ide0: { file_id: "none" } } });
    await vm.apply({ disk: { ide0: disk(1) }, cdrom: null, power_state: "stopped" });
    expect(stored().config).toEqual(before);
  });

  test("gets a warning while the new size is not known", async () => {
    const { vm } = await withVm({ disk: { sata0: disk(1) } });
    await vm.apply({ disk: null });
    const { warnings } = await vm.plan({ disk: { sata0: { datastore_id: "local", size: knownAfterApply("2") } } });
    expect(warnings).toContainEqual(expect.stringContaining("may get a new, empty volume"));
  });

  test("counts as an unused disk when the VM is destroyed", async () => {
    const { vm, sim } = await withVm({ disk: { sata1: disk(1) } });
    const volume = vm.state.disk.sata1.volume_id;
    await vm.apply({ disk: null });
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 200, scsi0: volume });
    expect((await errorsOf(vm.resource.destroy())).map(say)).toEqual([expect.stringContaining("which VM 200 uses")]);
    await sim.api("DELETE", "/nodes/pve/qemu/200");
    expect((await vm.resource.destroy()).warnings.map(say)).toEqual([expect.stringContaining("still in sata1")]);
  });
});

describe("freeing", () => {
  async function removedWhileRunning() {
    const context = await withVm({ disk: { sata0: disk(1) }, delete_removed_disks: true });
    await context.vm.apply({ disk: null });
    return context;
  }

  test("a volume that a restart by hand has detached is freed by a plan that says so", async () => {
    const { vm, sim } = await removedWhileRunning();
    await sim.api("POST", "/nodes/pve/qemu/100/status/stop");
    expect(sim.volumes.all(100)).toHaveLength(1);
    expect(await vm.apply()).toMatchObject({
      writes: [["POST /config", { delete: "unused0" }]],
      warnings: [expect.stringContaining("will be deleted")],
    });
    expect(sim.volumes.all(100)).toEqual([]);
  });

  test("a volume that a new one displaces is not also said to be kept", async () => {
    const { vm, sim } = await removedWhileRunning();
    const { warnings } = await vm.apply({ disk: { sata0: disk(2) }, reboot_after_update: true });
    expect(warnings.join()).toContain("will be deleted");
    expect(warnings.join()).not.toContain("is kept");
    expect(sim.volumes.all(100)).toMatchObject([{ size: 2 * GIB }]);
  });

  test("under protection the volume is kept, and the plan becomes empty", async () => {
    const { vm, sim, edit } = await removedWhileRunning();
    await sim.api("POST", "/nodes/pve/qemu/100/status/stop");
    await edit({ protection: 1 });
    expect(await vm.apply()).toMatchObject({ writes: [], warnings: [] });
    expect(sim.volumes.all(100)).toHaveLength(1);
  });

  test("a volume that another VM has attached is kept", async () => {
    const { vm, sim } = await withVm({ power_state: "stopped", disk: { scsi0: disk(1) }, delete_removed_disks: true });
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 200, scsi0: vm.state.disk.scsi0.volume_id });
    expect((await vm.apply({ disk: null })).warnings).toContainEqual(expect.stringMatching(/was not freed.*VM 200/));
    expect(sim.volumes.all(100)).toHaveLength(1);
  });

  test("turning the flag off calls it off", async () => {
    const { vm, sim } = await removedWhileRunning();
    await vm.apply({ delete_removed_disks: false });
    await vm.apply({ delete_removed_disks: true, power_state: "stopped" });
    expect(sim.volumes.all(100)).toHaveLength(1);
  });

  test("a volume that a snapshot has is kept, and later changes work", async () => {
    const { vm, sim } = await withVm({
      power_state: "stopped",
      disk: { scsi0: disk(1, { format: "qcow2" }) },
      delete_removed_disks: true,
    });
    await sim.api("POST", "/nodes/pve/qemu/100/snapshot", { snapname: "before" });
    expect((await vm.apply({ disk: null })).warnings).toContainEqual(expect.stringContaining("was not freed"));
    expect((await vm.apply({ name: "b" })).writes).toEqual([["PUT /config", { name: "b" }]]);
  });

  test("nothing is freed when the rest of the change fails", async () => {
    const { vm, sim } = await withVm({ power_state: "stopped", disk: { scsi0: disk(1) }, delete_removed_disks: true });
    await vm.failed({ disk: { virtio0: { existing_volume: "local:100/vm-100-typo.raw" } } });
    expect(sim.volumes.all(100)).toHaveLength(1);
  });
});

describe("volumes by name", () => {
  test.each([
    [
      "in two slots",
      (volume) => ({ disk: { scsi0: disk(1), scsi1: { existing_volume: volume } } }),
      /second copy of scsi0/,
    ],
    [
      "during a migration",
      (volume) => ({ node_name: "pve2", disk: { scsi1: { existing_volume: volume } } }),
      /during a migration/,
    ],
    [
      "in the VM's replacement",
      (volume) => ({ id: 101, disk: { scsi0: { existing_volume: volume } } }),
      /a disk of VM 100 itself/,
    ],
  ])("the VM's own volume is refused %s", async (_, edit, message) => {
    const { vm } = await withVm({ power_state: "stopped", disk: { scsi0: disk(1) } });
    expect(await vm.refused(edit(vm.state.disk.scsi0.volume_id))).toEqual([expect.stringMatching(message)]);
  });

  test("the ID that owns a data volume is not picked, and the volume is not taken for the VM's own", async () => {
    const world = await inProcess();
    const volume = await world.sim.api("POST", "/nodes/pve/storage/local/content", {
      vmid: 100,
      filename: "vm-100-data.raw",
      size: "1G",
    });
    const vm = manage(world, { disk: { scsi1: { existing_volume: volume } } });
    await vm.apply();
    expect(vm.state.id).toBe(101);
    expect(await vm.refused({ disk: { scsi1: disk(4) } })).toContainEqual(
      expect.stringContaining("needs its existing_volume"),
    );
  });
});

describe("with reboot_after_update", () => {
  test("Proxmox's own edits of the boot order restart nothing, and a new medium leaves the order alone", async () => {
    const cdrom = { ide0: { file_id: "none" }, ide2: { file_id: "none" } };
    const { vm, stored } = await withVm({
      reboot_after_update: true,
      disk: { scsi0: disk(1) },
      network_device: { net0: {} },
      cdrom,
    });
    const { pid, config } = stored();
    await vm.apply({ cdrom: { ...cdrom, ide2: { file_id: "local:iso/blank.iso" } } });
    expect([stored().config.boot, stored().pending]).toEqual([config.boot, {}]);
    await vm.apply({ network_device: null });
    expect(stored().pid).toBe(pid);
  });

  test("a value that is not known yet gets a warning", async () => {
    const { vm } = await withVm({ reboot_after_update: true });
    expect((await vm.plan({ cpu: { cores: knownAfterApply(2) } })).warnings).toEqual([
      expect.stringContaining("may be restarted"),
    ]);
  });

  test("a migration stays live under a pending removal, and one that fails leaves the VM running", async () => {
    const { vm, sim, stored } = await withVm({
      reboot_after_update: true,
      vga: { type: "std" },
      virtiofs: { virtiofs0: { mapping: "share" } },
    });
    sim.tasks.fail("qmigrate", "no route");
    await vm.failed({ node_name: "pve2", virtiofs: null });
    expect(stored()).toMatchObject({ node: "pve", status: "running" });
    expect(calls(await vm.apply({ node_name: "pve2", virtiofs: null, vga: null }))).toEqual([
      "PUT /config",
      "POST /migrate",
      "POST /status/shutdown",
      "POST /status/start",
    ]);
  });
});

test("a hibernated VM is refused at once", async () => {
  const { vm, sim } = await withVm({ power_state: "stopped" });
  sim.locks.hold(100, "suspended");
  expect(await vm.failed({ name: "b" })).toEqual([expect.stringContaining("VM 100 is hibernated")]);
});

test.each(["running", "stopped"])(
  "a %s VM with qcow2 volumes reaches block storage on another node",
  async (power_state) => {
    const on = (datastore_id: string, more = {}) => ({
      disk: { scsi0: disk(1, { datastore_id, ...more }) },
      initialization: { datastore_id },
    });
    const { vm, identity } = await withVm({ power_state, ...on("local", { format: "qcow2" }) });
    const volume = identity("scsi0");
    await vm.apply({ node_name: "pve2", ...on("local-lvm") });
    expect([identity("scsi0"), vm.state.disk.scsi0.format]).toEqual([volume, "raw"]);
  },
);
