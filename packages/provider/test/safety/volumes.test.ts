import { describe, expect, test, vi } from "vitest";
import { disk, manage, say, withVm } from "../lifecycle/setup.js";
import { errorsOf, inProcess } from "../support/in-process.js";

vi.mock("node:timers/promises", () => import("../faults/short-pauses.js"));

const config = (id: number) => `/nodes/pve/qemu/${id}/config`;
const stopped = { power_state: "stopped" };

describe("a volume that bears the VM's ID and was there before it", () => {
  const VOLUME = "local-lvm:vm-104-disk-0";
  const attached = { id: 104, disk: { scsi0: { existing_volume: VOLUME } } };

  async function withVolume() {
    const world = await inProcess();
    await world.sim.api("POST", "/nodes/pve/storage/local-lvm/content", {
      vmid: 104,
      filename: "vm-104-disk-0",
      size: "1G",
    });
    const { identity } = world.sim.volumes.get(VOLUME);
    return {
      ...world,
      vm: manage(world, attached),
      isAlive: () => world.sim.volumes.get(VOLUME)?.identity === identity,
    };
  }

  test("outlives the replacement of a VM whose first start failed", async () => {
    const { sim, vm, isAlive } = await withVolume();
    sim.tasks.fail("qmstart", "bridge 'vmbr9' does not exist");
    await vm.failed();
    expect(await vm.failed()).toEqual([
      expect.stringMatching(/would free local-lvm:vm-104-disk-0.*terraform untaint/s),
    ]);
    expect([isAlive(), sim.vms.ids()]).toEqual([true, [104]]);
  });

  test("stops a replacement before the VM is shut down, also once it is unused", async () => {
    const { sim, vm, isAlive } = await withVolume();
    await vm.apply();
    await vm.apply({ disk: null, delete_removed_disks: true, ...stopped });
    await vm.apply({ power_state: "running" });
    expect(await vm.failed({ id: 105 })).toEqual([expect.stringContaining(`would free ${VOLUME}`)]);
    expect([isAlive(), sim.vms.get(104).status]).toEqual([true, "running"]);
  });

  test.each([
    ["left in place", "local-lvm", {}, VOLUME],
    ["moved", "local", {}, "local:104/vm-104-disk-0.raw"],
    ["migrated", "local", { node_name: "pve2" }, "local:104/vm-104-disk-0.raw"],
    ["made a template's", "local-lvm", { template: true }, "local-lvm:base-104-disk-0"],
  ])("stops a tainted VM's replacement once it is a plain disk, and %s", async (_, datastore_id, edit, volume) => {
    const { sim, vm } = await withVolume();
    await vm.apply(stopped);
    await vm.apply({ disk: { scsi0: { datastore_id, size: "1" } }, ...edit });
    expect(vm.state.existing_volumes).toEqual([volume]);
    vm.resource.taint();
    expect(await vm.failed()).toEqual([expect.stringContaining(`would free ${volume}`)]);
    expect(sim.volumes.of(104, "scsi0").volid).toBe(volume);
  });

  test("goes with a destroy whose plan warns of it", async () => {
    const { vm, isAlive } = await withVolume();
    await vm.apply();
    const { warnings } = await vm.resource.destroy();
    expect(warnings.map(say)).toEqual([expect.stringContaining(`a volume that it did not make: ${VOLUME}`)]);
    expect(isAlive()).toBe(false);
  });

  test("the warning of a destroy that failed does not count for a later replacement", async () => {
    const { sim, vm, isAlive } = await withVolume();
    await vm.apply();
    sim.tasks.fail("qmdestroy", "storage is offline");
    await errorsOf(vm.resource.destroy());
    vm.resource.taint();
    await vm.failed();
    expect(isAlive()).toBe(true);
  });
});

describe("between a saved plan and its apply", () => {
  async function withClone() {
    const world = await inProcess();
    const base = (n: number) => `data:900/base-900-disk-${n}.raw,size=1G`;
    world.sim.seed.vm(900, { template: 1, scsi0: base(0), scsi1: base(1) });
    const first = { node_name: "pve", clone: { source_vm_id: 900 }, ...stopped };
    const vm = world.core.resource("proxmox_cloned_vm");
    await vm.apply(first);
    return { ...world, vm, first };
  }

  test.each([
    ["to be freed", "scsi1", { delete: ["scsi1"], delete_removed_disks: true }],
    ["that was empty", "scsi2", { delete: ["scsi2"], delete_removed_disks: true }],
    ["to be detached", "scsi1", { delete: ["scsi1"] }],
    ["to be moved", "scsi1", { disk: { scsi1: { datastore_id: "shared" } } }],
    ["to be added", "scsi2", { disk: { scsi2: disk(2) } }],
  ])("a volume turns up in a clone's slot %s", async (_, slot, edit) => {
    const { sim, vm, first, writes } = await withClone();
    writes();
    const errors = await errorsOf(
      vm.apply({ ...first, ...edit }, { between: () => sim.api("POST", config(100), { [slot]: "local-lvm:1" }) }),
    );
    expect(errors.map(({ summary }) => summary)).toEqual([`${slot} of VM 100 has changed since the plan`]);
    expect(writes()).toEqual([]);
  });

  test("a disk that is to be freed gives way to a larger one of the same name", async () => {
    const { sim, vm, first, writes } = await withClone();
    const { volid } = sim.volumes.of(100, "scsi1");
    const edited = { ...first, delete: ["scsi1"], delete_removed_disks: true };
    async function between() {
      await sim.api("POST", config(100), { delete: "scsi1", force: true });
      await sim.api("POST", config(100), { scsi1: "data:9" });
    }
    writes();
    const errors = await errorsOf(vm.apply(edited, { between }));
    expect(errors.map(say)).toEqual([
      expect.stringMatching(/scsi1 of VM 100 has changed since the plan.*another size/),
    ]);
    expect([sim.volumes.of(100, "scsi1").volid, writes()]).toEqual([volid, []]);

    await vm.apply(edited);
    expect(sim.volumes.get(volid)).toBeUndefined();
  });

  test.each([
    ["destroy", (vm, between) => vm.destroy({ between })],
    ["tainted VM's replacement", (vm, between) => (vm.taint(), vm.apply({ node_name: "pve" }, { between }))],
  ])("before a %s, a larger disk takes the name of one that the plan saw", async (_, run) => {
    const { sim, vm } = await withVm({ disk: { scsi0: disk(1) }, ...stopped });
    async function between() {
      await sim.api("POST", config(100), { delete: "scsi0", force: true });
      await sim.api("POST", config(100), { scsi1: "local-lvm:9" });
    }
    const [error] = await errorsOf(run(vm.resource, between));
    expect(say(error)).toMatch(/VM 100 has changed since the plan.*local-lvm:vm-100-disk-0/);
    await vm.resource.destroy();
    expect(sim.volumes.all(100)).toEqual([]);
  });

  test.each([
    ["destroy", (vm) => (between) => vm.destroy({ between })],
    ["replacement", (vm) => (between) => vm.apply({ node_name: "pve", id: 101 }, { between })],
    ["tainted VM's replacement", (vm) => (between) => (vm.taint(), vm.apply({ node_name: "pve" }, { between }))],
  ])("a VM gets another disk before its %s", async (_, run) => {
    const { sim, vm } = await withVm({ disk: { scsi0: disk(1) } });
    const [error] = await errorsOf(run(vm.resource)(() => sim.api("POST", config(100), { scsi1: "local-lvm:1" })));
    expect(say(error)).toMatch(/VM 100 has changed since the plan.*local-lvm:vm-100-disk-0/);
    expect([sim.volumes.all(100).length, sim.vms.get(100).status]).toEqual([2, "running"]);
  });
});

describe("delete_unreferenced_disks_on_destroy", () => {
  const STRAY = "local-lvm:vm-100-disk-7";
  async function withStray() {
    const world = await withVm({ delete_unreferenced_disks_on_destroy: true, ...stopped });
    const allocate = (filename: string) =>
      world.sim.api("POST", "/nodes/pve/storage/local-lvm/content", { vmid: 100, filename, size: "1G" });
    await allocate("vm-100-disk-7");
    return { ...world, allocate };
  }

  test("frees what the plan names", async () => {
    const { sim, vm } = await withStray();
    expect((await vm.resource.destroy()).warnings.map(say)).toEqual([expect.stringContaining(STRAY)]);
    expect(sim.volumes.all(100)).toEqual([]);
  });

  test.each([
    ["one is newer than the plan", ({ allocate }) => allocate("vm-100-disk-8"), "did not name local-lvm:vm-100-disk-8"],
    ["another VM uses one", ({ sim }) => sim.seed.vm(200, { scsi0: STRAY }), "VM 200 uses as scsi0"],
  ])("frees none if %s", async (_, outside, reason) => {
    const world = await withStray();
    const { warnings } = await world.vm.resource.destroy({ between: () => outside(world) });
    expect(warnings.map(say).at(-1)).toContain(reason);
    expect([world.sim.vms.has(100), world.sim.volumes.get(STRAY) !== undefined]).toEqual([false, true]);
  });
});

describe("a volume that another guest has", () => {
  const VOLUME = "shared:100/vm-100-disk-0.qcow2";
  const lent = { disk: { scsi0: { datastore_id: "shared", size: "1", format: "qcow2" } }, ...stopped };

  async function inSnapshotOnly(sim) {
    sim.seed.vm(200, { scsi0: `${VOLUME},size=1G` });
    await sim.api("POST", "/nodes/pve/qemu/200/snapshot", { snapname: "before" });
    await sim.api("PUT", config(200), { delete: "scsi0" });
  }

  async function inAbandonedSnapshot(sim) {
    const call = (method, below, params = {}) => sim.api(method, `/nodes/pve/qemu/200${below}`, params);
    sim.seed.vm(200, { name: "borrower" });
    await call("POST", "/snapshot", { snapname: "first" });
    await call("PUT", "/config", { scsi0: VOLUME });
    await call("POST", "/snapshot", { snapname: "second" });
    await call("POST", "/snapshot/first/rollback");
    await call("DELETE", "/snapshot/first");
    await call("PUT", "/config", { delete: "unused0" });
    expect(sim.vms.get(200).config.parent).toBeUndefined();
  }

  describe.each([
    ["in a snapshot", inSnapshotOnly, "VM 200 has as scsi0 in its snapshot before"],
    ["in a snapshot that its config does not descend from", inAbandonedSnapshot, "in its snapshot second"],
    [
      "as a container's mount point",
      (sim) => sim.seed.container(200, { config: { mp0: `${VOLUME},mp=/data` } }),
      "container 200 uses as mp0",
    ],
  ])("%s", (_, borrow, reason) => {
    test("is not freed with its slot, nor with the VM", async () => {
      const { sim, vm } = await withVm(lent);
      await borrow(sim);
      expect((await vm.apply({ disk: null, delete_removed_disks: true })).warnings.at(-1)).toContain(reason);
      expect((await errorsOf(vm.resource.destroy())).map(say)).toEqual([expect.stringContaining(reason)]);
      expect(sim.volumes.get(VOLUME)).toBeDefined();
    });

    test("is not moved", async () => {
      const { sim, vm } = await withVm(lent);
      await borrow(sim);
      expect(await vm.failed({ disk: { scsi0: { ...lent.disk.scsi0, datastore_id: "data" } } })).toEqual([
        expect.stringContaining(reason),
      ]);
      expect(sim.volumes.get(VOLUME)).toBeDefined();
    });
  });

  test("is found though that guest migrates between the list and the read", async () => {
    const { sim, vm } = await withVm(lent);
    sim.seed.vm(200, { scsi0: `${VOLUME},size=1G` });
    const moved = sim.requests.before({ when: "GET */200/pending" }, () =>
      sim.api("POST", "/nodes/pve/qemu/200/migrate", { target: "pve2" }),
    );
    expect((await vm.apply({ disk: null, delete_removed_disks: true })).warnings.at(-1)).toContain(
      "VM 200 uses as scsi0",
    );
    expect([moved.hits, sim.volumes.get(VOLUME) !== undefined]).toEqual([1, true]);
  });

  test.each([undefined, "hung"] as const)(
    "cannot be asked for on a node that is down (%s): the move goes on, with a warning",
    async (outage) => {
      const { sim, vm } = await withVm(lent);
      sim.seed.vms(3, { firstId: 200, node: "pve2" });
      sim.nodes.down("pve2", outage);
      const { warnings } = await vm.apply({ disk: { scsi0: { ...lent.disk.scsi0, datastore_id: "data" } } });
      expect(warnings).toEqual([expect.stringContaining("Node pve2 does not answer")]);
      expect(sim.vms.get(100).config.scsi0).toMatch(/^data:/);
      expect(sim.requests.all("GET */20[12]/*")).toEqual([]);
    },
  );

  test("after a swap, the refusal to destroy says how", async () => {
    const world = await inProcess();
    const [a, b] = [100, 101].map((id) => manage(world, { id, disk: { scsi0: disk(1) }, ...stopped }));
    for (const vm of [a, b]) await vm.apply();
    const [ofA, ofB] = [a, b].map(({ state }) => state.disk.scsi0.volume_id);
    await a.apply({ disk: { scsi0: { existing_volume: ofB } } });
    await b.apply({ disk: { scsi0: { existing_volume: ofA } } });

    expect((await errorsOf(a.resource.destroy()))[0].detail).toContain('"qm set 101 --delete scsi0"');
    await world.sim.api("PUT", config(101), { delete: "scsi0" });
    for (const vm of [a, b]) await vm.resource.destroy();
    expect(world.sim.vms.ids()).toEqual([]);
  });
});

test("an import that Ctrl-C has left running is finished by the next apply", async () => {
  const { sim, core, vm } = await withVm(stopped);
  const edit = { disk: { scsi0: disk(4, { import_from: "local:import/disk.qcow2" }) } };
  sim.timing.tasks = { qmconfig: 600_000 };
  sim.clock.speed = 0;
  sim.requests.after({ when: "POST */config" }, () => core.stop());
  await vm.failed(edit);

  const between = async () => {
    sim.clock.speed = Infinity;
    await sim.tasks.idle();
  };
  await vm.resource.apply({ node_name: "pve", ...stopped, ...edit }, { between });
  expect(sim.volumes.all(100)).toHaveLength(1);
  expect(sim.vms.get(100).config.scsi0).toMatch(/size=4G/);
});
