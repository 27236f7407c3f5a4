import { describe, expect, test } from "vitest";
import { errorsOf, inProcess } from "../support/in-process.js";
import { seedWeb } from "./web-vm.js";

async function withVm({ ha = false, more = {} } = {}) {
  const context = await inProcess();
  const { sim, core } = context;
  seedWeb(sim, more);
  sim.timing.haInterval = 100;
  if (ha) await sim.api("POST", "/cluster/ha/resources", { sid: "vm:104", state: "started" });
  const invoke = (name: string, config) => core.invoke(`proxmox_vm_${name}`, { vm_id: 104, ...config });
  const failure = async (name: string, config) =>
    (await errorsOf(invoke(name, config))).map(({ summary, detail }) => `${summary}: ${detail}`).join();
  return { ...context, invoke, failure, stored: () => sim.vms.get(104) };
}

describe.each([false, true])("under HA: %s", (ha) => {
  test("each power operation ends with its result", async () => {
    const { invoke, stored } = await withVm({ ha });
    for (const [operation, status] of [
      ["shutdown", "stopped"],
      ["start", "running"],
      ["stop", "stopped"],
      ["start", "running"],
    ]) {
      const { progress } = await invoke("power", { operation });
      expect([stored().status, progress.at(-1)]).toEqual([status, `VM 104 is ${status}`]);
    }
  });

  test("a reboot applies pending changes", async () => {
    const { sim, invoke, stored } = await withVm({ ha });
    await sim.api("PUT", "/nodes/pve2/qemu/104/config", { cores: 4 });
    expect((await invoke("power", { operation: "reboot" })).progress).toEqual([
      "Shutting down VM 104 on pve2",
      "VM 104 is stopped",
      "Starting VM 104 on pve2",
      "VM 104 is running",
    ]);
    expect(stored()).toMatchObject({ status: "running", config: { cores: "4" } });
  });

  test("a migration ends with the VM on the node, and a second sends nothing", async () => {
    const { invoke, stored, writes } = await withVm({ ha });
    const { progress } = await invoke("migrate", { node_name: "pve3" });
    expect([progress[0], progress.at(-1)]).toEqual(["Migrating VM 104 from pve2 to pve3", "VM 104 is on pve3"]);
    expect(stored()).toMatchObject({ node: "pve3", status: "running" });
    await invoke("migrate", { node_name: "pve3" });
    expect(writes()).toHaveLength(1);
  });

  test("a migration that fails gives Proxmox's words", async () => {
    const { sim, failure } = await withVm({ ha });
    sim.tasks.fail("qmigrate", "no route");
    expect(await failure("migrate", { node_name: "pve3" })).toMatch(/^Unable to migrate VM 104: [^]*no route/);
  });
});

describe("power", () => {
  test("sends nothing where there is nothing to do, and a reboot starts no stopped VM", async () => {
    const { invoke, writes, stored } = await withVm();
    for (const operation of ["start", "stop", "stop", "shutdown", "reboot"]) await invoke("power", { operation });
    expect([writes().map(([call]) => call), stored().status]).toEqual([["POST /status/stop"], "stopped"]);
  });

  test("a reboot that is cut short says that the VM may be stopped", async () => {
    const { sim, core, invoke } = await withVm();
    sim.requests.after({ when: "POST */status/shutdown" }, () => core.stop());
    await expect(invoke("power", { operation: "reboot" })).rejects.toMatchObject({
      diagnostics: expect.arrayContaining([expect.objectContaining({ summary: "VM 104 may be stopped" })]),
    });
  });

  test("a guest that ignores the shutdown keeps running, unless it is forced", async () => {
    const { sim, failure, invoke, stored } = await withVm();
    sim.guests.setAll({ obeysShutdown: false });
    await invoke("power", { operation: "stop" });
    await invoke("power", { operation: "start" });
    expect(await failure("power", { operation: "shutdown" })).toMatch(/^Unable to shut down VM 104: /);
    expect(stored().status).toBe("running");
    await invoke("power", { operation: "shutdown", force: true });
    expect(stored().status).toBe("stopped");
  });

  test("wait_for ends when the guest is up, and fails the action if it never is", async () => {
    const { sim, invoke, failure } = await withVm({ more: { agent: "1" } });
    const { progress } = await invoke("power", { operation: "reboot", wait_for: { ip: "ipv4" } });
    expect(progress.at(-1)).toBe("The guest of VM 104 is up");
    sim.guests.setAll({ agent: false });
    const wait_for = { ip: "ipv4", timeout: "200ms" };
    expect(await failure("power", { operation: "reboot", wait_for })).toMatch(/^Stopped waiting for VM 104/);
  });

  test("what cannot work is refused before the VM is touched", async () => {
    const { sim, failure, writes } = await withVm();
    sim.seed.container(300);
    expect(await failure("power", { operation: "reboot", wait_for: { ip: "ipv4" } })).toMatch(/has no guest agent/);
    expect(await failure("power", { operation: "stop", wait_for: {} })).toMatch(/no guest to wait for/);
    expect(await failure("power", { operation: "reset" })).toMatch(/"shutdown"/);
    expect(await failure("power", { operation: "stop", vm_id: 300 })).toMatch(/^ID 300 belongs to a container/);
    expect(await failure("power", { operation: "stop", vm_id: 555 })).toMatch(/^There is no VM 555/);
    expect(writes()).toEqual([]);
  });
});

describe("snapshot", () => {
  test("is taken as described, and a name that is taken is an error", async () => {
    const { invoke, failure, writes } = await withVm();
    await invoke("snapshot", { name: "before", description: "a, b", include_memory: true });
    expect(await failure("snapshot", { name: "before" })).toMatch(/^VM 104 has a snapshot before already/);
    expect(await failure("snapshot", { name: "no spaces" })).toMatch(/must be a letter/);
    expect(writes()).toEqual([["POST /snapshot", { snapname: "before", description: "a, b", vmstate: "1" }]]);
  });

  test("gets a new name each time if it has none", async () => {
    const { invoke, writes } = await withVm();
    await invoke("snapshot", {});
    await invoke("snapshot", {});
    const dated = ["POST /snapshot", { snapname: expect.stringMatching(/^terraform-\d{8}-\d{6}-\d{3}$/) }];
    expect(writes()).toEqual([dated, dated]);
  });
});

test("a migration puts local disks on the storage that is named for them", async () => {
  const { invoke, stored } = await withVm({ more: { scsi1: "local-lvm:vm-104-disk-1,size=1G" } });
  await invoke("migrate", { node_name: "pve", datastores: { "local-lvm": "data" } });
  expect(stored().disks).toMatchObject({
    scsi0: { volid: "san:vm-104-disk-0" },
    scsi1: { volid: expect.stringMatching(/^data:/) },
  });
});

test("a migration takes no local disk away from another VM that has it attached", async () => {
  const { sim, failure, writes } = await withVm({ more: { scsi1: "local-lvm:vm-104-disk-1,size=1G" } });
  await sim.api("POST", "/nodes/pve2/qemu", { vmid: 200, scsi3: "local-lvm:vm-104-disk-1" });
  expect(await failure("migrate", { node_name: "pve" })).toContain("vm-104-disk-1, which VM 200 uses as scsi3");
  expect(writes()).toEqual([]);
});

test("a migration refuses a misspelt storage, and takes one that the VM does not use", async () => {
  const { invoke, failure, stored, writes } = await withVm();
  expect(await failure("migrate", { node_name: "pve", datastores: { local_lvm: "data" } })).toMatch(
    /^There is no storage local_lvm/,
  );
  expect(writes()).toEqual([]);
  await invoke("migrate", { node_name: "pve", datastores: { "local-lvm": "data" } });
  expect(stored().node).toBe("pve");
});

describe.each([
  ["power", { operation: "reboot" }, "POST */status/shutdown", "qmshutdown"],
  ["snapshot", { name: "before" }, "POST */snapshot", "qmsnapshot"],
  ["migrate", { node_name: "pve3" }, "POST */migrate", "qmigrate"],
])("%s", (name, config, when, taskType) => {
  test("waits for a backup's lock, within its timeout", async () => {
    const { sim, invoke, failure, writes } = await withVm();
    const release = sim.locks.hold(104, "backup");
    expect(await failure(name, { ...config, timeout: "1500ms" })).toMatch(
      /timeout of 1500ms ran out[^]*locked \(backup\)/,
    );
    expect(writes()).toEqual([]);
    sim.requests.after({ when: "GET */pending", nth: 3 }, release);
    expect((await invoke(name, config)).progress[0]).toBe("VM 104 is locked (backup); waiting");
  });

  test.each(["lock-timeout", "dropped-answer", "reset"] as const)("acts exactly once after a %s", async (kind) => {
    const { sim, invoke } = await withVm();
    const fault = sim.faults.inject(kind, { when });
    await invoke(name, config);
    expect(fault.hits).toBe(1);
    expect(sim.tasks.all(taskType).filter(({ exitStatus }) => exitStatus === "OK")).toHaveLength(1);
  });
});

test("a hibernated VM is refused at once, and a paused one is not called running", async () => {
  const { sim, failure } = await withVm();
  await sim.api("POST", "/nodes/pve2/qemu/104/status/suspend");
  expect(await failure("power", { operation: "start", force: false })).toContain("VM 104 is paused");
  sim.locks.hold(104, "suspended");
  expect(await failure("snapshot", {})).toContain("VM 104 is hibernated");
});
