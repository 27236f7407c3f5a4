import { createDriver, knownAfterApply } from "@terramox/framework/testing";
import { describe, expect, test } from "vitest";
import { createProvider } from "../../src/provider.js";
import { disk, manage } from "../lifecycle/setup.js";
import { providerConfig } from "../support/cluster.js";
import { inProcess } from "../support/in-process.js";

const CLONE = "proxmox_cloned_vm";
const clone = { source_vm_id: 900 };

async function withTemplate(more = {}) {
  const world = await inProcess();
  const template = {
    name: "base",
    template: 1,
    scsi0: "local-lvm:base-900-disk-0,size=2G",
    ide2: "local-lvm:vm-900-cloudinit,media=cdrom",
  };
  world.sim.seed.vm(900, { ...template, ...more });
  /** Resources that one run of the provider plans. */
  async function run() {
    const core = await createDriver(createProvider(), { config: providerConfig(world.sim) });
    return (config: object, type = "proxmox_vm") => manage(world, config, type, core);
  }
  return { ...world, world, run };
}

test("what the apply is certain to refuse, the plan refuses", async () => {
  const { world, sim, writes } = await withTemplate({ args: "-a" });
  sim.seed.vm(901, { name: "usb", template: 1, usb0: "host=1-2" });
  const cases: [object, string, RegExp][] = [
    [{ node_name: "pve9" }, "proxmox_vm", /^node_name: There is no node pve9: The cluster has pve, pve2, pve3/],
    [{ kvm_arguments: "-b" }, "proxmox_vm", /^kvm_arguments: args needs root@pam/],
    [{ clone, usb: { usb0: { host: "1-2" } } }, CLONE, /usb0 needs root@pam.*set mapping/],
    [{ clone, delete: ["args"] }, CLONE, /^delete: args needs root@pam.*remove it/],
    [{ clone: { source_vm_name: "usb" } }, CLONE, /^clone: The source's usb0 needs root@pam/],
    [{ clone, disk: { scsi0: { size: "1" } } }, CLONE, /cannot shrink.*has 2G/],
    [
      { disk: { scsi0: disk("1K", { import_from: "local:import/disk.qcow2" }) } },
      "proxmox_vm",
      /smaller than its image/,
    ],
  ];
  for (const [config, type, error] of cases)
    expect(await manage(world, config, type).refused()).toEqual([expect.stringMatching(error)]);
  expect((await manage(world, { clone, kvm_arguments: "-a" }, CLONE).plan()).warnings).toEqual([]);
  expect(
    (await manage(world, { clone, kvm_arguments: "-b" }, CLONE, await world.connect("root")).plan()).warnings,
  ).toEqual([]);
  expect(writes()).toEqual([]);
});

describe("what is missing, and may yet be made,", () => {
  const missing = {
    pool_id: "nowhere",
    disk: { scsi1: disk(1, { datastore_id: "nas" }) },
    cdrom: { ide0: { file_id: "local:iso/absent.iso" } },
    network_device: { net0: { bridge: "vmbr9" } },
  };
  const summaries = ({ warnings }) => warnings.map((warning: string) => warning.split(": ")[1]).sort();
  const FOUR = [
    "Node pve has no bridge vmbr9",
    "Node pve has no file local:iso/absent.iso",
    "There is no pool nowhere",
    "There is no storage nas",
  ];

  test("gets a warning, in a new guest and in a change, and none once it is applied", async () => {
    const { world } = await withTemplate();
    expect(summaries(await manage(world, missing).plan())).toEqual(FOUR);
    expect(summaries(await manage(world, { clone: { source_vm_id: 999 } }, CLONE).plan())).toEqual([
      "There is no VM 999 to clone",
    ]);
    expect(summaries(await manage(world, { clone: { source_vm_name: "x" } }, CLONE).plan())).toEqual([
      "No VM is named x",
    ]);
    const container = { template_file_id: "local:vztmpl/x.tar.gz", rootfs: { datastore_id: "nas", size: "1" } };
    expect(summaries(await manage(world, container, "proxmox_container").plan())).toEqual([
      "Node pve has no file local:vztmpl/x.tar.gz",
      "There is no storage nas",
    ]);

    const vm = manage(world, { power_state: "stopped" });
    await vm.apply();
    expect(summaries(await vm.plan(missing))).toEqual(FOUR);
    await vm.apply({ network_device: missing.network_device });
    expect((await vm.plan({ name: "other" })).warnings).toEqual([]);
  });

  test("is refused before a clone is made, unless it has come since the plan", async () => {
    const { world, sim, writes } = await withTemplate();
    for (const edit of [{ disk: missing.disk }, { cdrom: missing.cdrom }])
      expect(await manage(world, { clone, ...edit }, CLONE).failed()).toEqual([
        expect.stringContaining("Nothing was made"),
      ]);
    expect(writes()).toEqual([]);
    sim.requests.after({ when: "GET /storage", nth: 2 }, () =>
      sim.seed.storage({ id: "nas", type: "lvmthin", content: ["images"] }),
    );
    await manage(world, { clone, disk: missing.disk }, CLONE).apply();
  });

  test("gets none if the same run has planned it", async () => {
    const at = await (await withTemplate()).run();
    const file = { datastore_id: "local", content_type: "iso", url: "https://images.invalid/new.iso" };
    await at(file, "proxmox_download_file").plan();
    await at({ node_name: undefined, pool_id: "new" }, "proxmox_pool").plan();
    expect((await at({ pool_id: "new", cdrom: { ide2: { file_id: "local:iso/new.iso" } } }).plan()).warnings).toEqual(
      [],
    );
    await at({ id: 950, name: "next", template: true }).plan();
    for (const source of [{ source_vm_id: 950 }, { source_vm_name: "next" }, { source_vm_id: knownAfterApply(950) }])
      expect((await at({ clone: source, disk: { scsi0: { size: "1" } } }, CLONE).plan()).warnings).toEqual([]);
    expect((await at({ clone: { source_vm_id: 950 }, kvm_arguments: "-a" }, CLONE).plan()).warnings).toEqual([
      expect.stringContaining("needs root@pam"),
    ]);
  });
});

test("a clone's plan warns of a second cloud-init source", async () => {
  const { world, sim } = await withTemplate();
  sim.seed.file("local:iso/cloud-init-abc.iso", "x");
  const vm = manage(world, { clone, cdrom: { ide0: { file_id: "local:iso/cloud-init-abc.iso" } } }, CLONE);
  expect((await vm.plan()).warnings).toEqual([expect.stringContaining("Two cloud-init sources")]);
});

test("the checks of many guests ask no more than those of one", async () => {
  const { sim, run } = await withTemplate();
  const config = {
    clone: { source_vm_name: "base" },
    pool_id: "pool1",
    disk: { scsi1: disk(8, { import_from: "local:import/disk.qcow2" }) },
    network_device: { net0: { bridge: "vmbr0" } },
  };
  async function requestsOf(count: number) {
    const at = await run();
    sim.requests.clear();
    const plans = await Promise.all(Array.from({ length: count }, () => at(config, CLONE).plan()));
    expect(plans.flatMap(({ warnings }) => warnings)).toEqual([]);
    return sim.requests.all().length;
  }
  expect(await requestsOf(8)).toBe(await requestsOf(1));
});

describe("a clone that follows another in one run", () => {
  async function afterOneClone() {
    const { sim, run, writes } = await withTemplate();
    const at = await run();
    await at({}, CLONE).resource.apply({ node_name: "pve", clone });
    sim.requests.clear();
    return { sim, writes, next: at({ clone }, CLONE) };
  }

  test("is planned without a request", async () => {
    const { sim, next } = await afterOneClone();
    expect((await next.plan()).warnings).toEqual([]);
    expect(sim.requests.all().map(({ path }) => path)).toEqual([]);
  });

  test("fails before any write if its source has gone since", async () => {
    const { sim, writes, next } = await afterOneClone();
    await sim.api("DELETE", "/nodes/pve/qemu/900");
    writes();
    expect(await next.failed()).toEqual([expect.stringContaining("There is no VM 900 to clone")]);
    expect(writes()).toEqual([]);
  });
});

test("a refusal does not rest on what the run has read before", async () => {
  const { sim, run } = await withTemplate();
  const at = await run();
  const small = { clone, disk: { scsi0: { size: "1" } } };
  expect(await at(small, CLONE).refused()).toEqual([expect.stringMatching(/cannot shrink.*has 2G/)]);

  await sim.api("DELETE", "/nodes/pve/qemu/900");
  sim.seed.vm(900, { template: 1, scsi0: "local-lvm:base-900-disk-0,size=1G" });
  const vm = at(small, CLONE);
  await vm.apply();
  expect(sim.vms.get(vm.state.id).config.scsi0).toContain("size=1G");
});
