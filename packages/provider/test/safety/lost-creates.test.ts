import { describe, expect, test, vi } from "vitest";
import { ALPINE, volume } from "../containers/setup.js";
import { say } from "../lifecycle/setup.js";
import { converge, errorsOf, inProcess } from "../support/in-process.js";

vi.mock("node:timers/promises", () => import("../faults/short-pauses.js"));

const NOTES = "Café: 100% ours\n\n- second line";
const UUID = "123e4567-e89b-42d3-a456-426614174000";
const base = { node_name: "pve", name: "web", power_state: "stopped" };
const clone = { source_vm_id: 900 };
/** All that the VMs here need, but for the privileges that a mark takes. */
const BARE = ["VM.Allocate", "VM.Audit", "VM.Clone", "VM.Config.CPU", "Datastore.Audit"];

async function withTemplate() {
  const world = await inProcess();
  world.sim.seed.vm(900, { template: 1, description: NOTES, meta: "ctime=1700000000", vmgenid: UUID });
  return world;
}

describe.each([
  ["proxmox_vm", "POST */qemu", base, { smbios1: `uuid=${UUID}` }],
  ["proxmox_cloned_vm", "POST */clone", { ...base, clone }, { description: "rewritten" }],
])("the create of a %s gets no answer", (type, when, config, unmarking) => {
  /** Leaves the ID 100 in the state, with no word of what became of the request. */
  async function cutOff(fault: "reset" | "dropped-answer") {
    const world = await withTemplate();
    const { sim, core } = world;
    const vm = core.resource(type);
    sim.faults.inject(fault, { when });
    sim.requests.after({ when }, () => sim.faults.inject("node-down", { times: 99 }));
    await errorsOf(vm.apply(config));
    sim.faults.clear();
    expect(vm.state.id).toBe(100);
    return { ...world, vm };
  }

  test("another workspace's VM with the same ID, settings and token is left alone", async () => {
    const { sim, vm, connect } = await cutOff("reset");
    await (await connect()).resource(type).apply(config);
    const theirs = sim.vms.get(100);
    expect([(await converge(vm, config)).state.id, sim.vms.get(100)]).toEqual([101, theirs]);
  });

  test("its VM is known, though someone has renamed it since", async () => {
    const { sim, vm } = await cutOff("dropped-answer");
    await sim.api("PUT", "/nodes/pve/qemu/100/config", { name: "renamed" });
    expect([(await vm.apply(config)).action, sim.vms.ids()]).toEqual(["replace", [101, 900]]);
  });

  test("it is sent again if Proxmox has lost track of its user", async () => {
    const { sim, core } = await withTemplate();
    sim.faults.inject({ kind: "answer", status: 500, reason: "user name not set" }, { when, times: 3 });
    expect([(await converge(core.resource(type), config)).state.id, sim.vms.ids()]).toEqual([100, [100, 900]]);
  });

  test("a VM that has lost its mark is named when it leaves the state", async () => {
    const { sim, vm } = await cutOff("dropped-answer");
    await sim.api("PUT", "/nodes/pve/qemu/100/config", unmarking);
    expect((await vm.apply(config)).warnings.map(say)).toEqual([expect.stringContaining('"qm destroy 100"')]);
  });
});

test.each([
  [{}, NOTES],
  [{ description: NOTES }, NOTES],
  [{ description: "ours" }, "ours"],
  [{ delete: ["description"] }, undefined],
])("a clone with %j keeps no mark in its notes", async (settings, description) => {
  const { sim, core } = await withTemplate();
  await converge(core.resource("proxmox_cloned_vm"), { ...base, clone, ...settings });
  expect(sim.vms.get(100).config.description).toBe(description);
});

test("the mark takes the place of no SMBIOS value", async () => {
  const { sim, core } = await inProcess();
  await converge(core.resource("proxmox_vm"), { ...base, smbios: { uuid: UUID } });
  const { state } = await converge(core.resource("proxmox_vm"), { ...base, smbios: { serial: "a" } });
  expect([sim.vms.get(100).config.smbios1, state.smbios.serial]).toEqual([`uuid=${UUID}`, "a"]);
});

test("smbios_uuid follows an edit of smbios in the same apply", async () => {
  const vm = (await inProcess()).core.resource("proxmox_vm");
  await vm.apply(base);
  expect((await converge(vm, { ...base, smbios: { uuid: UUID } })).state.smbios_uuid).toBe(UUID);
});

test("a clone inherits notes that leave no room for a mark", async () => {
  const { sim, core } = await inProcess();
  const description = "long ".repeat(2000).trim();
  sim.seed.vm(900, { template: 1, description });
  await converge(core.resource("proxmox_cloned_vm"), { ...base, clone });
  expect(sim.vms.get(100).config.description).toBe(description);
});

test.each([
  ["proxmox_vm", base],
  ["proxmox_cloned_vm", { ...base, clone }],
  ["proxmox_container", { ...base, template_file_id: ALPINE, rootfs: volume(1) }],
])("a stranger that takes the ID of a %s just as its task ends is left alone", async (type, config) => {
  const { sim, core } = await withTemplate();
  const [path, guests] = type === "proxmox_container" ? ["lxc", sim.containers] : ["qemu", sim.vms];
  let theirs;
  sim.requests.before({ when: "GET */100/pending" }, async () => {
    await sim.api("DELETE", `/nodes/pve/${path}/100`, {});
    const image = path === "lxc" ? { ostemplate: ALPINE, rootfs: "local-lvm:1" } : {};
    await sim.api("POST", `/nodes/pve/${path}`, { vmid: 100, ...image });
    theirs = guests.get(100);
  });
  const guest = core.resource(type);
  expect((await errorsOf(guest.apply(config))).map(say)).toEqual([expect.stringContaining("lacks the mark")]);
  await guest.destroy();
  expect(guests.get(100)).toEqual(theirs);
});

describe.each([
  ["proxmox_vm", "/nodes/pve/qemu", {}, { vmid: 100, cores: 2 }],
  ["proxmox_cloned_vm", "/nodes/pve/qemu/900/clone", { clone }, { newid: 100 }],
])("credentials that may set no mark on a %s", (type, path, source, byHand) => {
  const config = { node_name: "pve", power_state: "stopped", cpu: { cores: 2 }, ...source };
  const when = `POST ${path}`;
  async function withBareToken() {
    const { sim, connect } = await withTemplate();
    return {
      sim,
      vm: (await connect(sim.access.addToken({ "/": ["Administrator"], "/vms/100": BARE, "/vms/101": BARE }))).resource(
        type,
      ),
    };
  }

  test("know it after a lost answer by its settings and their task", async () => {
    const { sim, vm } = await withBareToken();
    sim.faults.inject("dropped-answer", { when });
    expect([(await converge(vm, config)).state.id, sim.vms.ids()]).toEqual([100, [100, 900]]);
  });

  test("take no one else's VM for it, though it is just what a lost request asked for", async () => {
    const { sim, vm } = await withBareToken();
    sim.faults.inject("reset", { when });
    sim.requests.after({ when }, () => sim.api("POST", path, byHand));
    const { state, warnings } = await converge(vm, config);
    expect([state.id, warnings.map(({ summary }) => summary)]).toEqual([101, ["VM 100 is taken for someone else's"]]);
  });
});
