import { describe, expect, test, vi } from "vitest";
import { disk, manage, say } from "../lifecycle/setup.js";
import { converge, errorsOf, inProcess } from "../support/in-process.js";

vi.mock("node:timers/promises", () => import("../faults/short-pauses.js"));

const web = { node_name: "pve", name: "web", power_state: "stopped" };
const copy = { node_name: "pve", clone: { source_vm_id: 900 }, power_state: "stopped" };
const UUID = "123e4567-e89b-42d3-a456-426614174000";
const card = (n: number) => `virtio=BC:24:11:00:00:0${n},bridge=vmbr0`;

async function withTemplate() {
  const world = await inProcess();
  world.sim.seed.vm(900, {
    template: 1,
    scsi0: "data:900/base-900-disk-0.raw,size=1G",
    net0: card(9),
    meta: "ctime=1700000000",
    vmgenid: UUID,
  });
  const cloneByHand = () => world.sim.api("POST", "/nodes/pve/qemu/900/clone", { newid: 100, full: 1 });
  return { ...world, cloneByHand, vm: world.core.resource("proxmox_cloned_vm") };
}

const remove = (sim) => sim.api("DELETE", "/nodes/pve/qemu/100", {});

describe("a clone without a name is cut short, and a plan to replace it is saved", () => {
  async function cutShort() {
    const world = await withTemplate();
    const { sim, vm } = world;
    sim.timing.tasks = { qmclone: 600_000 };
    sim.clock.speed = 0;
    sim.requests.after({ when: "GET */tasks/*qmclone*/status" }, () => world.core.stop());
    await errorsOf(vm.apply(copy));
    expect(vm.state).toMatchObject({ id: 100, create_task: expect.stringContaining("qmclone") });
    const end = async () => {
      [sim.timing.tasks, sim.clock.speed] = [{}, Infinity];
      await sim.tasks.idle();
    };
    return { ...world, end };
  }

  test.for([
    ["is stopped", ({ sim, vm, end }) => sim.api("DELETE", `/nodes/pve/tasks/${vm.state.create_task}`, {}).then(end)],
    ["ends, and the VM is destroyed", ({ sim, end }) => end().then(() => remove(sim))],
  ])("if its task %s, a lookalike under its ID is left alone", async ([, outside]) => {
    const world = await cutShort();
    let theirs;
    const between = async () => {
      await outside(world);
      await world.cloneByHand();
      theirs = world.sim.vms.get(100);
    };
    const { state } = await world.vm.apply(copy, { between });
    expect([state.id, state.create_task, world.sim.vms.get(100)]).toEqual([101, null, theirs]);
  });

  test("if its task ends, it is replaced", async () => {
    const { sim, vm, end } = await cutShort();
    await vm.apply(copy, { between: end });
    expect(sim.vms.ids()).toEqual([101, 900]);
  });
});

describe("the replacement of a tainted VM, whose destroy gets no private state,", () => {
  const addDisk = (sim, slot) => () => sim.api("POST", "/nodes/pve/qemu/100/config", { [slot]: "local-lvm:1" });
  const CHANGED = "VM 100 has changed since the plan";

  test.each(["scsi0", "scsi1"])("frees no disk that came into a clone's %s after the plan", async (slot) => {
    const { sim, vm } = await withTemplate();
    const { state } = await vm.apply(copy);
    expect(state.inherited_disks).toEqual({ scsi0: "data:100/vm-100-disk-0.raw" });
    vm.taint();
    expect((await errorsOf(vm.apply(copy, { between: addDisk(sim, slot) })))[0].summary).toBe(CHANGED);
    expect((await converge(vm, copy)).prior.inherited_disks).toMatchObject({ [slot]: "local-lvm:vm-100-disk-0" });
  });

  test.each([
    ["proxmox_vm", { ...web, disk: { scsi0: disk(1) } }],
    ["proxmox_cloned_vm", copy],
  ])("nor one that came after the plan for an unfinished %s", async (type, config) => {
    const { sim, core } = await withTemplate();
    const vm = core.resource(type);
    [sim.timing.tasks, sim.clock.speed] = [{ "*": 600_000 }, 0];
    sim.faults.inject({ kind: "answer", status: 403, reason: "Forbidden" }, { when: "GET */tasks/*", times: 99 });
    await errorsOf(vm.apply(config));
    sim.faults.clear();
    const between = async () => {
      [sim.timing.tasks, sim.clock.speed] = [{}, Infinity];
      await sim.tasks.idle().then(addDisk(sim, "scsi1"));
    };
    const [{ summary, detail }] = await errorsOf(vm.apply(config, { between }));
    expect([summary, detail]).toEqual([CHANGED, expect.stringContaining("free local-lvm:vm-100-disk-0, which")]);
  });

  test("knows a VM without a generation ID by its UUID, and another clone for a stranger", async () => {
    const { sim, vm } = await withTemplate();
    sim.vms.edit(900, { vmgenid: null });
    await vm.apply(copy);
    vm.taint();
    expect((await vm.apply(copy)).state.smbios_uuid).toBe(sim.vms.get(101).config.smbios1.slice("uuid=".length));
    expect(sim.vms.ids()).toEqual([101, 900]);

    vm.taint();
    async function between() {
      await sim.api("DELETE", "/nodes/pve/qemu/101", {});
      await sim.api("POST", "/nodes/pve/qemu/900/clone", { newid: 101, full: 1 });
    }
    expect((await errorsOf(vm.apply(copy, { between })))[0].summary).toBe("ID 101 now belongs to another VM");
  });

  test("takes no VM with a generation ID for one that had none, though it has the configured UUID", async () => {
    const { sim, vm } = await withTemplate();
    sim.vms.edit(900, { vmgenid: null });
    const config = { ...copy, smbios: { uuid: UUID } };
    await vm.apply(config);
    vm.taint();
    const between = () =>
      remove(sim).then(() => sim.api("POST", "/nodes/pve/qemu", { vmid: 100, smbios1: `uuid=${UUID}` }));
    expect((await errorsOf(vm.apply(config, { between })))[0].summary).toBe("ID 100 now belongs to another VM");
  });

  test("frees no disk that took the place of an existing volume when its create had ended unseen", async () => {
    const { sim, core } = await withTemplate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 200, scsi0: "local-lvm:1" });
    const vm = core.resource("proxmox_vm");
    const config = { ...web, disk: { scsi0: { existing_volume: "local-lvm:vm-200-disk-0" } } };
    [sim.timing.tasks, sim.clock.speed] = [{ qmcreate: 600_000 }, 0];
    sim.requests.after({ when: "GET */tasks/*qmcreate*/status" }, () => core.stop());
    await errorsOf(vm.apply(config));
    async function between() {
      [sim.timing.tasks, sim.clock.speed] = [{}, Infinity];
      await sim.tasks.idle().then(addDisk(sim, "scsi0"));
    }
    expect((await errorsOf(vm.apply(config, { between })))[0].summary).toBe(CHANGED);
  });

  test("still knows its VM after it has failed", async () => {
    const { sim, vm, cloneByHand } = await withTemplate();
    await vm.apply(copy);
    vm.taint();
    sim.tasks.fail("qmdestroy", "storage is offline");
    await errorsOf(vm.apply(copy));
    await remove(sim).then(cloneByHand);
    expect((await errorsOf(vm.apply(copy)))[0].summary).toBe("ID 100 now belongs to another VM");
  });
});

describe("another VM under the ID is not taken for ours", () => {
  test("though it has the UUID that the configuration sets", async () => {
    const { sim, vm, cloneByHand } = await withTemplate();
    await vm.apply({ ...copy, smbios: { uuid: UUID } });
    await remove(sim);
    await cloneByHand();
    await sim.api("PUT", "/nodes/pve/qemu/100/config", { smbios1: `uuid=${UUID}` });
    expect((await errorsOf(vm.destroy()))[0].summary).toBe("ID 100 now belongs to another VM");
  });

  describe.each([
    [
      "MAC address",
      { net0: card(1), scsi0: "local-lvm:vm-100-disk-0,size=1G" },
      { net0: card(2), scsi0: "local-lvm:vm-100-disk-0,size=1G" },
    ],
    ["volume", { scsi0: "local-lvm:vm-100-disk-0,size=1G" }, { scsi0: "local-lvm:vm-100-disk-1,size=1G" }],
  ])("though neither has a mark, if its %s differs", (_, ours, theirs) => {
    async function imported() {
      const { sim, core } = await inProcess();
      sim.seed.vm(100, ours);
      const vm = core.resource("proxmox_vm");
      await vm.import("100");
      return { sim, vm };
    }

    test.each([false, true])("tainted: %s", async (isTainted) => {
      const { sim, vm } = await imported();
      if (isTainted) vm.taint();
      const between = () => remove(sim).then(() => sim.seed.vm(100, theirs));
      const [error] = await errorsOf(vm.apply(isTainted ? web : null, { between }));
      expect([error.summary, sim.vms.has(100)]).toEqual(["ID 100 now belongs to another VM", true]);
    });

    test("and ours is still ours after an edit of both", async () => {
      const { sim, vm } = await imported();
      const network_device = { net0: { bridge: "vmbr0", mac_address: "BC:24:11:00:00:07" } };
      await converge(vm, { ...web, disk: { scsi0: { datastore_id: "data" } }, ...(ours.net0 && { network_device }) });
      await vm.destroy();
      expect(sim.vms.ids()).toEqual([]);
    });
  });
});

test("a rollback, which renews the generation ID, leaves the VM ours", async () => {
  const world = await inProcess();
  const vm = manage(world, {
    ...web,
    disk: { scsi0: disk(1, { format: "qcow2" }) },
    network_device: { net0: { bridge: "vmbr0" } },
  });
  await vm.apply();
  await world.sim.api("POST", "/nodes/pve/qemu/100/snapshot", { snapname: "before" });
  await vm.apply({ network_device: { net1: { bridge: "vmbr0" } } });
  await world.sim.api("POST", "/nodes/pve/qemu/100/snapshot/before/rollback", {});
  expect((await vm.apply()).action).toBe("update");
});

describe("a locked config that Proxmox leaves behind is named", () => {
  const REMOVAL = /"qm unlock 100" and "qm destroy 100/;

  test("when a create gets no worker, which goes on under another ID", async () => {
    const { sim, core } = await inProcess();
    sim.faults.inject("no-worker", { when: "POST */qemu" });
    const { state, warnings } = await converge(core.resource("proxmox_vm"), web);
    expect([state.id, warnings.map(say)]).toEqual([101, [expect.stringMatching(REMOVAL)]]);
  });

  test("three times at most", async () => {
    const { sim, core } = await inProcess();
    sim.faults.inject("no-worker", { when: "POST */qemu", times: 99 });
    expect((await errorsOf(core.resource("proxmox_vm").apply(web)))[0].detail).toContain("qm destroy 102");
    expect(sim.vms.ids()).toEqual([100, 101, 102]);
  });

  test("in the error, if the ID was asked for", async () => {
    const { sim, core } = await inProcess();
    sim.faults.inject("no-worker", { when: "POST */qemu" });
    expect((await errorsOf(core.resource("proxmox_vm").apply({ ...web, id: 100 })))[0].detail).toMatch(REMOVAL);
  });

  test("when a clone's worker dies, and again when it leaves the state", async () => {
    const { sim, vm } = await withTemplate();
    sim.faults.inject("dead-worker", { when: "POST */clone" });
    expect((await errorsOf(vm.apply(copy)))[0].detail).toMatch(REMOVAL);
    const { state, warnings } = await vm.apply(copy);
    expect([state.id, warnings.map(say)]).toEqual([101, [expect.stringMatching(REMOVAL)]]);
  });
});

test("an ID that a run has freed is not handed out in that run", async () => {
  const { core } = await inProcess();
  const vm = core.resource("proxmox_vm");
  await vm.apply(web);
  vm.taint();
  expect((await vm.apply(web)).state.id).toBe(101);
});

test("a VM that HA is told to ignore is not stopped for a destroy that Proxmox would refuse", async () => {
  const world = await inProcess();
  const vm = manage(world, { purge_on_destroy: false });
  await vm.apply();
  await world.sim.api("POST", "/cluster/ha/resources", { sid: "vm:100", state: "ignored" });
  expect((await errorsOf(vm.resource.destroy()))[0].detail).toContain("It is an HA resource");
  expect(world.sim.vms.get(100).status).toBe("running");
});
