import { describe, expect, test } from "vitest";
import { converge, errorsOf, inProcess } from "../support/in-process.js";
import { bpgClassic, bpgClone, bpgDisk, bpgVm, telmate } from "./old-states.js";
import { matchingConfig, seedWeb } from "./web-vm.js";

const CLASSIC = "proxmox_virtual_environment_vm";
const matching = { ...matchingConfig, boot_order: ["scsi0"] };

async function moved(typeName: string, state, { to = "proxmox_vm", more = {} } = {}) {
  const context = await inProcess();
  seedWeb(context.sim, more);
  const vm = context.core.resource(to);
  await vm.moveFrom({ typeName, state, providerAddress: "mirror.example.com/fork/pve" });
  return { ...context, vm };
}

describe.each(["proxmox_vm", "proxmox_cloned_vm"])("%s takes over", (to) => {
  test.each([
    [CLASSIC, bpgClassic()],
    ["proxmox_virtual_environment_vm2", bpgVm()],
    ["proxmox_vm", bpgVm()],
    ["proxmox_virtual_environment_cloned_vm", bpgClone()],
    ["proxmox_cloned_vm", bpgClone()],
    ["proxmox_vm_qemu", telmate()],
    [CLASSIC, { id: "104", node_name: "pve2" }],
    [CLASSIC, { vm_id: 104, node_name: "pve2" }],
    ["proxmox_vm", { id: 104, node_name: "pve2" }],
    ["proxmox_vm_qemu", { id: "104", vmid: 104, target_node: "pve2" }],
  ])("a moved %s, with no change", async (typeName, state) => {
    const { vm, writes } = await moved(typeName, state, { to });
    expect(vm.identity).toEqual({ id: 104 });
    expect([(await vm.apply(matching)).action, writes()]).toEqual(["no-op", []]);
  });

  test("a state of bpg's that is stored under its own name", async () => {
    const { sim, core, writes } = await inProcess();
    seedWeb(sim);
    const vm = core.resource(to);
    vm.load(to === "proxmox_vm" ? bpgVm() : bpgClone(), { privateBytes: Buffer.from('{"theirs":"e30="}') });
    expect([(await vm.apply(matching)).action, writes()]).toEqual(["no-op", []]);
    expect(vm.state).toMatchObject({ current_node: "pve2", disk: { scsi0: { volume_id: "san:vm-104-disk-0" } } });
  });
});

describe("what Proxmox cannot tell", () => {
  const cloudInit = { ide2: "san:vm-104-cloudinit,media=cdrom", ciuser: "admin", cipassword: "$5$salt$hash" };
  const withAccount = (account) => ({
    ...matching,
    initialization: { user_account: { username: "admin", ...account } },
  });
  const bpgWith = (password: string) => ({ ...bpgClassic(), initialization: [{ user_account: [{ password }] }] });

  test.each([
    [CLASSIC, bpgWith("secret")],
    ["proxmox_vm_qemu", { ...telmate(), cipassword: "secret" }],
  ])("the password of %s carries over", async (typeName, state) => {
    const { vm } = await moved(typeName, state, { more: cloudInit });
    expect((await vm.plan(withAccount({ password: "secret" }))).action).toBe("no-op");
    expect((await vm.plan(withAccount({ password: "another" }))).action).toBe("update");
  });

  test.each([[{ password: "secret" }], [{ password_wo: "secret", password_wo_version: 1 }], [{}]])(
    "where bpg stored the mask, %j is not sent, and a later password is",
    async (account) => {
      const { vm, writes } = await moved(CLASSIC, bpgWith("**********"), { more: cloudInit });
      expect((await converge(vm, withAccount(account))).warnings).toEqual([]);
      expect(writes()).toEqual([]);
      await converge(vm, withAccount({ password: "another" }));
      expect(writes()[0][1]).toEqual({ cipassword: "another" });
    },
  );

  test("flags that the user set carry over, and the old defaults do not", async () => {
    const flags = { stop_on_destroy: true, purge_on_destroy: false };
    const { vm } = await moved(CLASSIC, { ...bpgClassic(), ...flags });
    expect(vm.state).toMatchObject({ ...flags, delete_unreferenced_disks_on_destroy: null, reboot_after_update: null });
    expect((await vm.plan({ ...matching, ...flags })).action).toBe("no-op");
  });

  const lent = "san:vm-900-disk-0";
  const passthrough = [{ scsi: [{ scsi1: [{ disk: [], passthrough: [{ file: lent }] }] }] }];
  test.each([
    [CLASSIC, { ...bpgClassic(), disk: [bpgDisk("scsi1", "vm-900-disk-0"), bpgDisk("scsi2", "vm-9999-pvc-1")] }],
    ["proxmox_cloned_vm", { ...bpgClone(), disk: { scsi1: { file: lent } } }],
    ["proxmox_vm_qemu", { ...telmate(), disks: passthrough }],
    ["proxmox_vm_qemu", { ...telmate(), disk: [{ slot: "scsi1", passthrough: true, disk_file: lent }] }],
  ])("a data volume of another VM ID that %s managed stays managed, and a claim does not", async (typeName, state) => {
    const more = { scsi1: `${lent},size=4G`, scsi2: "san:vm-9999-pvc-1,size=1G" };
    const { vm } = await moved(typeName, state, { more });
    const disk = { ...matching.disk, scsi1: { existing_volume: lent } };
    expect((await vm.plan({ ...matching, disk })).action).toBe("no-op");
  });

  test("a disk's image carries over, and a disk that has gone since does not", async () => {
    const import_from = "local:import/disk.qcow2";
    const disk = ["scsi0", "scsi5"].map((slot) => bpgDisk(slot, "vm-104-disk-0", { import_from }));
    const { vm } = await moved(CLASSIC, { ...bpgClassic(), disk });
    const { action } = await vm.plan({ ...matching, disk: { scsi0: { ...matching.disk.scsi0, import_from } } });
    expect(action).toBe("no-op");
  });

  test("the SMBIOS UUID shows that the ID has passed to another VM", async () => {
    const more = { smbios1: "uuid=11111111-2222-4333-8444-555555555555" };
    const { vm } = await moved("proxmox_vm_qemu", telmate(), { more });
    expect(await errorsOf(vm.plan(matching))).toMatchObject([{ summary: "ID 104 now belongs to another VM" }]);
  });
});

test.each([
  ["proxmox_virtual_environment_container", bpgClassic()],
  ["proxmox_lxc", { ...telmate(), id: "pve2/lxc/104" }],
  ["proxmox_vm_qemu", { ...telmate(), id: "pve2/lxc/104" }],
  [CLASSIC, { ...bpgClassic(), id: "web" }],
  ["proxmox_vm", { id: "i-0123", name: "web" }],
  ["constructor", {}],
])("a state of %s that names no VM is refused by name", async (typeName, state) => {
  expect(await errorsOf(moved(typeName, state))).toMatchObject([
    { summary: `Unable to take over the state of ${typeName}`, detail: expect.stringContaining("fork/pve") },
  ]);
});

test("so is another provider's proxmox_vm in an upgrade", async () => {
  const { core } = await inProcess();
  const vm = core.resource("proxmox_vm");
  vm.load({ id: "104", name: "web" });
  expect(await errorsOf(vm.refresh())).toMatchObject([{ summary: "Unable to take over the state of proxmox_vm" }]);
});

describe("between our two resources", () => {
  const own = {
    id: 120,
    name: "app",
    node_name: "pve",
    tags: ["Web"],
    stop_on_destroy: true,
    timeouts: { create: "1h" },
    disk: { scsi1: { datastore_id: "local-lvm", size: "1", import_from: "local:import/disk.raw" } },
    initialization: { datastore_id: "local-lvm", user_account: { password: "secret" } },
  };

  async function move(from: string, to: string, config) {
    const context = await inProcess();
    context.sim.seed.vm(9000, {
      template: 1,
      scsi0: "local-lvm:base-9000-disk-0,size=2G",
      smbios1: "uuid=11111111-2222-4333-8444-555555555555",
    });
    const [source, vm] = [context.core.resource(from), context.core.resource(to)];
    await source.apply(config);
    await vm.moveFrom({ typeName: from, state: source.state, privateBytes: source.privateBytes });
    context.writes();
    return { ...context, vm };
  }

  test("a VM becomes a clone with every configured value, and no write", async () => {
    const { vm, writes } = await move("proxmox_vm", "proxmox_cloned_vm", own);
    const { prior, warnings } = await converge(vm, own);
    expect(prior).toMatchObject(own);
    expect([warnings, writes()]).toEqual([[], []]);
  });

  test("a clone's inherited disk shows in the plan, and costs no change once it is named", async () => {
    const { vm } = await move("proxmox_cloned_vm", "proxmox_vm", { ...own, clone: { source_vm_id: 9000 } });
    const { prior, planned, warnings } = await vm.plan(own);
    expect([Object.keys(prior.disk).sort(), Object.keys(planned.disk)]).toEqual([["scsi0", "scsi1"], ["scsi1"]]);
    expect(warnings.map(({ summary }) => summary).join()).toContain("scsi0");
    expect((await vm.plan({ ...own, disk: { ...own.disk, scsi0: {} } })).action).toBe("no-op");
  });

  test("the marks carry over", async () => {
    const { sim, vm } = await move("proxmox_vm", "proxmox_cloned_vm", own);
    sim.vms.edit(120, { smbios1: null, vmgenid: null });
    expect(await errorsOf(vm.refresh())).toMatchObject([{ summary: "ID 120 now belongs to another VM" }]);
  });
});
