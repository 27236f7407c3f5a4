import { knownAfterApply } from "@terramox/framework/testing";
import { describe, expect, test, vi } from "vitest";
import { disk, manage, withVm } from "../lifecycle/setup.js";

vi.mock("node:timers/promises", () => import("./short-pauses.js"));

// Changes to a running VM on top of what is already pending, and permissions that the plan does not know yet.

const cloudInit = { datastore_id: "data" };
const allowed = { reboot_after_update: true };

test("a slot is not given up in the middle of a swap, which would free the volume that was to be kept", async () => {
  const { vm, sim, identity } = await withVm({ disk: { sata0: disk(1) } });
  const kept = identity("sata0");
  await vm.apply({ disk: null });
  await vm.apply({ disk: { sata0: disk(2) } });
  const removal = { disk: null, delete_removed_disks: true };
  expect(await vm.refused(removal)).toEqual([expect.stringMatching(/sata0 of VM 100 cannot be given up yet/)]);
  await vm.apply({ ...removal, ...allowed });
  expect(sim.volumes.all(100).map((volume) => volume.identity)).toEqual([kept]);
});

test("a pending boot order survives the removal of a device that only the one in effect names", async () => {
  const { vm, stored } = await withVm({
    disk: { scsi0: disk(1), scsi1: disk(1) },
    cdrom: { ide0: { file_id: "none" } },
  });
  await vm.apply({ boot_order: ["scsi1"] });
  await vm.apply({ cdrom: null });
  expect(stored().pending.boot).toBe("order=scsi1");
});

test("a boot order that names a device which is gone does not stop a disk's return or a change of medium", async () => {
  const initial = { disk: { scsi0: disk(1) }, cdrom: { ide0: { file_id: "none" } } };
  const { vm, sim, stored } = await withVm(initial);
  sim.vms.edit(100, { boot: "order=scsi0;net0" });
  await vm.apply({ disk: null });
  await vm.apply(initial);
  sim.vms.edit(100, { boot: "order=scsi0;net0" });
  await vm.apply({ cdrom: { ide0: { file_id: "local:iso/blank.iso" } } });
  expect(stored().pending.boot).toBe("order=scsi0");
});

test("a volume that has not reached its slot moves with the restart that is allowed", async () => {
  const { vm, stored } = await withVm();
  await vm.apply({ disk: { sata0: disk(1) } });
  await vm.apply({ disk: { sata0: disk(1, { datastore_id: "data" }) }, ...allowed });
  expect(stored().config.sata0).toMatch(/^data:/);
});

test.each(["the provider", "someone else"])(
  "a disk grown by hand under a pending line settles when %s restarts the VM",
  async (who) => {
    const { vm, sim, stored } = await withVm({ disk: { scsi0: disk(1) } });
    await vm.apply({ disk: { scsi0: disk(1, { cache: "none" }) } });
    await sim.api("PUT", "/nodes/pve/qemu/100/resize", { disk: "scsi0", size: "2G" });
    if (who === "someone else") await sim.api("POST", "/nodes/pve/qemu/100/status/stop", {});
    await vm.apply({ disk: { scsi0: disk(2, { cache: "none" }) }, power_state: "stopped" });
    expect(stored().config.scsi0).toMatch(/size=2G/);
  },
);

test("the TPM's state moves only with a restart, and the plan says so", async () => {
  const { vm, stored, identity } = await withVm({ tpm_state: { datastore_id: "local" } });
  const [before, move] = [identity("tpmstate0"), { tpm_state: { datastore_id: "data" } }];
  expect(await vm.refused(move)).toEqual([expect.stringMatching(/^tpm_state.datastore_id: .* cannot move while/)]);
  await vm.apply({ ...move, ...allowed });
  expect([identity("tpmstate0"), stored().status]).toEqual([before, "running"]);
  expect(stored().config.tpmstate0).toMatch(/^data:/);
});

describe("the cloud-init drive", () => {
  test("comes back to its slot while its removal is pending", async () => {
    const { vm, stored } = await withVm({ initialization: { ...cloudInit, interface: "sata3" } });
    const { config, pid } = stored();
    await vm.apply({ initialization: null });
    await vm.apply({ initialization: cloudInit });
    expect(stored().config.sata3).toContain(config.sata3);
    expect([stored().pending.sata3, stored().pid]).toEqual([undefined, pid]);
  });

  test("changes its slot only with a restart, and the plan says so", async () => {
    const { vm, stored } = await withVm({ initialization: cloudInit });
    const move = { initialization: { ...cloudInit, interface: "sata3" } };
    expect(await vm.refused(move)).toEqual([expect.stringMatching(/stays in ide2 until the VM restarts/)]);
    await vm.apply({ ...move, ...allowed });
    expect(stored().config.sata3).toMatch(/cloudinit/);
  });

  test("of a new clone keeps its storage in another slot", async () => {
    const { world, stored } = await withVm({ initialization: cloudInit, power_state: "stopped" });
    const config = { clone: { source_vm_id: 100 }, initialization: { interface: "sata3" } };
    await manage(world, config, "proxmox_cloned_vm").apply();
    expect(stored(101).config.sata3).toMatch(/^data:.*cloudinit/);
  });
});

describe("a plan that does not know", () => {
  test("delete_removed_disks warns that the data will be deleted", async () => {
    const { vm } = await withVm({ disk: { scsi0: disk(1), scsi1: disk(1) } });
    const { warnings } = await vm.plan({ disk: { scsi0: disk(1) }, delete_removed_disks: knownAfterApply(true) });
    expect(warnings).toEqual([expect.stringMatching(/The data on scsi1 of VM 100 will be deleted/)]);
  });

  test("the disks warns that data may be deleted", async () => {
    const { vm } = await withVm({ disk: { scsi0: disk(1) }, delete_removed_disks: true });
    const { warnings } = await vm.plan({ disk: knownAfterApply({}) });
    expect(warnings).toEqual([expect.stringMatching(/Data of VM 100 may be deleted/)]);
  });

  test("the node does not refuse a change of slot", async () => {
    const { vm, sim } = await withVm({ disk: { scsi0: disk(1) }, power_state: "stopped" });
    const scsi1 = { existing_volume: sim.volumes.of(100, "scsi0").volid };
    expect((await vm.plan({ disk: { scsi1 }, node_name: knownAfterApply("pve") })).action).toBe("update");
  });

  test("delete does not refuse what a deletion allows", async () => {
    const { world } = await withVm({ disk: { scsi0: disk(1) }, power_state: "stopped" });
    const copy = manage(world, { clone: { source_vm_id: 100 }, power_state: "stopped" }, "proxmox_cloned_vm");
    await copy.apply();
    const scsi1 = { existing_volume: world.sim.volumes.of(101, "scsi0").volid };
    expect((await copy.plan({ disk: { scsi1 }, delete: knownAfterApply(["scsi0"]) })).action).toBe("update");
  });

  test.each([
    { reboot_after_update: knownAfterApply(true), tpm_state: { datastore_id: "data" } },
    { power_state: knownAfterApply("stopped"), tpm_state: { datastore_id: "data" } },
    { protection: knownAfterApply(false), tpm_state: null },
  ])("a permission does not refuse its use (%#)", async (edit) => {
    const { vm } = await withVm({ tpm_state: { datastore_id: "local" }, protection: true });
    expect((await vm.plan(edit)).action).toBe("update");
  });
});
