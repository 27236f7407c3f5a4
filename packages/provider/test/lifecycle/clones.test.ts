import { knownAfterApply } from "@terramox/framework/testing";
import { describe, expect, test } from "vitest";
import { inProcess } from "../support/in-process.js";
import { GIB, manage } from "./setup.js";

async function withTemplate(more = {}, storage = "local", options = {}) {
  const world = await inProcess(options);
  const format = storage === "local-lvm" ? "" : ",format=qcow2";
  await world.sim.api("POST", "/nodes/pve/qemu", {
    vmid: 900,
    name: "base",
    machine: "q35",
    bios: "ovmf",
    cores: 4,
    cpu: "host,flags=+aes",
    net0: "e1000,bridge=vmbr0,tag=20",
    scsi0: `${storage}:10,discard=on,ssd=1${format}`,
    efidisk0: `${storage}:1,efitype=4m${format}`,
    ...more,
  });
  await world.sim.api("POST", "/nodes/pve/qemu/900/template");
  const clone = (config = {}) => manage(world, { clone: { source_vm_id: 900 }, ...config }, "proxmox_cloned_vm");
  return { ...world, world, clone, stored: () => world.sim.vms.get(100), template: world.sim.vms.get(900).config };
}

describe("inheritance", () => {
  test("with only a name, all else is inherited and none of it enters the state", async () => {
    const { clone, stored } = await withTemplate({ affinity: "0", tags: "base" });
    const vm = clone({ name: "a" });
    expect((await vm.apply()).writes).toEqual([
      ["POST /clone", { newid: "100", name: "a", full: "1", description: expect.stringMatching(/^<!-- terramox /) }],
      ["PUT /config", { delete: "description" }],
      ["POST /status/start", {}],
    ]);
    expect(stored().config).toMatchObject({
      machine: "q35",
      bios: "ovmf",
      affinity: "0",
      net0: expect.stringContaining("tag=20"),
    });
    expect(vm.state).toMatchObject({
      cpu: null,
      disk: null,
      machine: null,
      boot_order: null,
      tags: null,
      ipv4_addresses: { net0: [] },
    });
    expect((await vm.apply({ memory: { size: 1024 } })).writes).toEqual([["PUT /config", { memory: "1024" }]]);
  });

  test("an override keeps the device's other options, its MAC and its data, and comes before the first boot", async () => {
    const { clone, stored, sim } = await withTemplate();
    let mac;
    sim.requests.before({ when: "PUT */config" }, () => void (mac = stored().config.net0.slice(6, 23)));
    const vm = clone({
      disk: { scsi0: { size: "20" } },
      network_device: { net0: { bridge: "vmbr1" } },
      cpu: { hidden: true },
      boot_order: ["net0"],
      machine: "pc",
    });
    const { writes } = await vm.apply();
    expect(writes.at(-1)).toEqual(["POST /status/start", {}]);
    expect(stored()).toMatchObject({
      pending: {},
      config: {
        net0: `e1000=${mac},bridge=vmbr1,tag=20`,
        cpu: "host,flags=+aes,hidden=1",
        boot: "order=net0",
        machine: "pc",
        scsi0: expect.stringMatching(/discard=on,size=20G,ssd=1$/),
      },
    });
    expect(sim.volumes.of(100, "scsi0").origins).toEqual([sim.volumes.of(900, "scsi0").identity]);
    expect(vm.state.network_device.net0).toMatchObject({ mac_address: mac, model: "e1000", vlan_id: null });
  });

  test("a slot that is new to the configuration is edited, never allocated, and cannot shrink", async () => {
    const { clone, sim } = await withTemplate();
    const vm = clone();
    await vm.apply();
    const { identity } = sim.volumes.of(100, "scsi0");
    expect(await vm.refused({ disk: { scsi0: { size: "8" } } })).toEqual([expect.stringMatching(/10G.*8G/)]);
    await vm.apply({ disk: { scsi0: { datastore_id: "local", size: "10", backup: false } } });
    expect((await vm.apply({ disk: null })).writes).toEqual([]);
    expect(sim.volumes.of(100, "scsi0").identity).toBe(identity);
  });

  test("a source that is not known yet and an inherited disk's pending option raise no false alarm", async () => {
    const { clone } = await withTemplate();
    const vm = clone();
    await vm.apply();
    expect((await vm.plan({ clone: { source_vm_id: knownAfterApply(900) } })).warnings).toEqual([]);
    await vm.apply({ disk: { scsi0: { cache: "writeback" } } });
    await vm.apply({ disk: null });
    expect(vm.state.pending_changes).toEqual(["scsi0"]);
    expect((await vm.resource.destroy()).warnings).toEqual([]);
  });

  test("a template that may be on a node that is down is not called missing", async () => {
    const { clone, sim } = await withTemplate();
    sim.seed.vm(901, { name: "other", template: 1 }, { node: "pve2" });
    sim.nodes.down("pve2");
    expect(await clone({ clone: { source_vm_name: "unseen" } }).failed()).toEqual([
      expect.stringContaining("It may be on pve2, which does not answer"),
    ]);
  });

  test("a disk smaller than the template's is refused before anything is copied", async () => {
    const { clone, writes } = await withTemplate();
    expect(await clone({ disk: { scsi0: { size: "8" } } }).failed()).toEqual([
      expect.stringMatching(/has 10G.*asks for 8G.*or leave it out/),
    ]);
    expect(writes()).toEqual([]);
  });

  test.each(["ide0", "sata2", "scsi5"])("the template's cloud-init drive on %s is reused", async (slot) => {
    const { clone, stored } = await withTemplate({
      [slot]: "local:cloudinit",
      ipconfig0: "ip=192.0.2.5/24,gw=192.0.2.1",
    });
    const vm = clone({ initialization: { datastore_id: "local", ip_config: { net0: { ipv4: { address: "dhcp" } } } } });
    expect((await vm.apply()).writes[1]).toEqual(["PUT /config", { ipconfig0: "ip=dhcp", delete: "description" }]);
    expect(vm.state.initialization.interface).toBe(slot);
    expect(stored().file.match(/cloudinit\./g)).toHaveLength(1);
  });

  test("a seed ISO beside an inherited cloud-init drive gets a warning, and in its slot replaces it", async () => {
    const { clone, sim, stored } = await withTemplate({ ide2: "local:cloudinit" });
    const file_id = "local:iso/cloud-init-abc.iso";
    sim.seed.file(file_id, "x");
    expect((await clone({ cdrom: { ide2: { file_id } } }).apply()).warnings).toEqual([]);
    expect(stored().file).not.toContain("cloudinit");
    expect((await clone({ cdrom: { ide0: { file_id } } }).apply()).warnings).toEqual([
      expect.stringContaining("Two cloud-init sources"),
    ]);
  });

  test("delete keeps keys away, and a disk's data follows delete_removed_disks", async () => {
    const { clone, sim, stored } = await withTemplate({ scsi1: "local:1", scsi2: "local:1", vga: "qxl" });
    const vm = clone({ delete: ["vga", "scsi1"], power_state: "stopped" });
    await vm.apply();
    expect([stored().config.vga, vm.state.unused_disks.length]).toEqual([undefined, 1]);
    await sim.api("PUT", "/nodes/pve/qemu/100/config", { vga: "std" });
    expect((await vm.apply()).writes).toEqual([["PUT /config", { delete: "vga" }]]);
    await vm.apply({ delete: ["scsi2"], delete_removed_disks: true });
    expect(sim.volumes.all(100)).toHaveLength(3);
    expect(await vm.refused({ delete: ["vga"], vga: { type: "std" } })).toEqual([expect.stringMatching(/^delete: /)]);
  });

  test("a new cloud-init drive avoids a slot that delete names", async () => {
    const { clone, stored } = await withTemplate();
    await clone({ delete: ["ide2"], initialization: { datastore_id: "local" } }).apply();
    expect(stored().config.ide3).toContain("cloudinit");
  });

  test.each([
    [{ disk: { scsi0: { import_from: "local:import/disk.raw" } } }, "import_from leaves scsi0"],
    [{ efi_disk: { pre_enrolled_keys: true } }, "No keys are enrolled"],
    [{ cdrom: { scsi0: { file_id: "none" } } }, "will be detached"],
  ])("%j on an inherited slot gets a warning", async (config, words) => {
    const { clone } = await withTemplate();
    expect((await clone({ ...config, power_state: "stopped" }).apply()).warnings).toEqual([
      expect.stringContaining(words),
    ]);
  });

  test("inherited protection is back when the clone is done", async () => {
    const { clone, stored } = await withTemplate({ protection: 1, ide2: "none,media=cdrom" });
    await clone({ delete: ["ide2"] }).apply();
    expect([stored().config.protection, stored().config.ide2].map(String)).toEqual(["1", "undefined"]);
  });

  test("what becomes of the template, or of clone, leaves the VM alone", async () => {
    const { clone, sim } = await withTemplate();
    const vm = clone({ clone: { source_vm_name: "base" } });
    await vm.apply();
    await sim.api("DELETE", "/nodes/pve/qemu/900");
    expect((await vm.apply()).action).toBe("no-op");
    expect(await vm.apply({ clone: { source_vm_id: 901 } })).toMatchObject({
      action: "update",
      writes: [],
      warnings: [expect.stringContaining("-replace")],
    });
  });
});

describe("ways to clone", () => {
  test.each([
    ["shared", "shared", ["POST /clone", "PUT /config"]],
    ["shared", "local-lvm", ["POST /clone", "PUT /config", "POST /migrate"]],
    ["local", "shared", ["POST /clone", "PUT /config", "POST /migrate"]],
    ["local", "local-lvm", ["POST /clone", "PUT /config", "POST /migrate"]],
    ["local", "far", ["POST /clone", "PUT /config", "POST /migrate"]],
  ])("from %s to %s on another node", async (from, to, calls) => {
    const { clone, stored, sim } = await withTemplate({}, from);
    sim.seed.storage({ id: "far", type: "dir", content: ["images"], nodes: ["pve2"] });
    const { writes } = await clone({
      node_name: "pve2",
      power_state: "stopped",
      clone: { source_vm_name: "base", target_datastore: to },
    }).apply();
    expect(writes.map(([call]) => call)).toEqual(calls);
    expect(stored().node).toBe("pve2");
    expect(Object.values(stored().disks).map(({ volid }) => volid.split(":")[0])).toEqual([to, to]);
    expect(sim.volumes.of(100, "scsi0").origins).toEqual([sim.volumes.of(900, "scsi0").identity]);
  });

  test("a linked clone shares the template's disk, on shared storage from another node too", async () => {
    const { clone } = await withTemplate({}, "shared");
    const vm = clone({ node_name: "pve2", clone: { source_vm_id: 900, full: false }, disk: { scsi0: { size: "12" } } });
    await vm.apply();
    expect(vm.state.disk.scsi0.volume_id).toMatch(/^shared:900\/base-900-disk-\d.qcow2\/100\//);
  });

  test("from a snapshot", async () => {
    const world = await inProcess();
    await world.sim.api("POST", "/nodes/pve/qemu", { vmid: 900, cores: 2, scsi0: "local:1,format=qcow2" });
    await world.sim.api("POST", "/nodes/pve/qemu/900/snapshot", { snapname: "then" });
    await world.sim.api("PUT", "/nodes/pve/qemu/900/config", { cores: 3 });
    await manage(world, { clone: { source_vm_id: 900, snapshot_name: "then" } }, "proxmox_cloned_vm").apply();
    expect(String(world.sim.vms.get(100).config.cores)).toBe("2");
  });

  test("a resize is tried again while the storage does not show the new volume", async () => {
    const { clone, sim, stored } = await withTemplate();
    sim.tasks.fail("resize", "volume local:100/vm-100-disk-1.qcow2 does not exist", 2);
    await clone({ disk: { scsi0: { size: "11" } } }).apply();
    expect(stored().disks.scsi0.size).toBe(11 * GIB);
  });

  test("a template is found by name while an unrelated node is down, and before a VM of that name", async () => {
    const { clone, sim, stored } = await withTemplate();
    sim.seed.vm(800, { name: "base" });
    sim.seed.vm(801, { name: "other" }, { node: "pve3" });
    sim.nodes.down("pve3");
    await clone({ clone: { source_vm_name: "base" } }).apply();
    expect(stored().config.bios).toBe("ovmf");
  });

  test.each([
    ["a missing template", { clone: { source_vm_id: 555 } }, /^clone.source_vm_id: There is no VM 555/],
    ["an unknown name", { clone: { source_vm_name: "nope" } }, /^clone.source_vm_name: No VM is named nope/],
    ["an ambiguous name", { clone: { source_vm_name: "twin" } }, /801 on pve3, 802 on pve2/],
    [
      "a link to a VM",
      { clone: { source_vm_id: 800, full: false } },
      /Impossible linked clone: VM 800 is not a template/,
    ],
    [
      "a link across local storage",
      { node_name: "pve2", clone: { source_vm_id: 900, full: false } },
      /Impossible linked clone: .*local storage/,
    ],
    [
      "a link to another storage",
      { clone: { source_vm_id: 900, full: false, target_datastore: "data" } },
      /Impossible linked clone/,
    ],
    [
      "a storage without images",
      { clone: { source_vm_id: 900, target_datastore: "isos" } },
      /^clone.target_datastore: [^]*isos/,
    ],
    ["a disk below the template's", { disk: { scsi0: { size: "8" } } }, /^disk\["scsi0"\].size: .*10G.*8G/],
    ["another EFI type", { efi_disk: { type: "2m" } }, /^efi_disk.type: /],
    ["no clone", { clone: null }, /^clone: Missing clone/],
  ])("%s is a clear error, and leaves nothing", async (_, config, message) => {
    const { clone, sim } = await withTemplate();
    sim.seed.vm(800, { name: "plain" });
    sim.seed.vm(801, { name: "twin", template: 1 }, { node: "pve3" });
    sim.seed.vm(802, { name: "twin", template: 1 }, { node: "pve2" });
    const vm = clone(config);
    expect(await vm.failed()).toEqual([expect.stringMatching(message)]);
    expect([sim.vms.has(100), sim.volumes.all(100), vm.state]).toEqual([false, [], null]);
  });
});
