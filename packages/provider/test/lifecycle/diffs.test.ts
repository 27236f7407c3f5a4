import { describe, expect, test } from "vitest";
import { inProcess } from "../support/in-process.js";
import { disk, KEY, manage, withVm } from "./setup.js";

describe("no permanent diffs", () => {
  test("a node and a name are all that is sent and stored", async () => {
    const { created, stored, vm } = await withVm({ name: "a" });
    expect(created.writes).toEqual([
      ["POST /", { name: "a", vmid: "100", smbios1: stored().config.smbios1 }],
      ["POST /status/start", {}],
    ]);
    expect(Object.keys(stored().config).sort()).toEqual(["boot", "meta", "name", "smbios1", "vmgenid"]);
    expect(vm.state).toMatchObject({ cpu: null, memory: null, smbios: null, disk: null, tags: null, template: null });
    expect((await vm.apply()).writes).toEqual([]);
  });

  test.each([undefined, "ordering=config", "case-sensitive=1"])(
    "tags in any case and order, with the tag style %s",
    async (style) => {
      const world = await inProcess();
      if (style) await world.sim.api("PUT", "/cluster/options", { "tag-style": style });
      const vm = manage(world, { tags: ["Web", "db", "alpha"] });
      await vm.apply();
      expect(world.sim.vms.get(100).config.tags.toLowerCase().split(";").sort()).toEqual(["alpha", "db", "web"]);
      expect(vm.state.tags).toContain("Web");
    },
  );

  test("what people really type", async () => {
    const { stored, vm } = await withVm({
      description: "Café ✓ 🙂\r\n\r\n  100% %41\r\n",
      network_device: { net0: { bridge: "vmbr0", mac_address: "bc:24:11:aa:bb:cc" } },
      disk: { scsi0: disk("32g"), scsi1: disk("32GiB"), scsi2: disk("1.5T"), scsi3: disk("104858K") },
      initialization: {
        datastore_id: "local",
        dns: { servers: ["192.0.2.1", "2001:db8::1"] },
        user_account: { keys: [`\uFEFF# laptop\r\n${KEY}\r\n\r\n`] },
      },
    });
    expect(stored().config).toMatchObject({
      description: "Café ✓ 🙂\r\n\r\n  100% %41",
      nameserver: "192.0.2.1 2001:db8::1",
      sshkeys: encodeURIComponent(KEY),
    });
    expect(Object.values(stored().disks).map(({ size }) => size)).toEqual(
      expect.arrayContaining([2 ** 35, 1.5 * 2 ** 40, 104858 * 1024]),
    );
    expect(vm.state.disk.scsi1.size).toBe("32GiB");
  });

  test("another spelling of the same value is no change", async () => {
    const { vm } = await withVm({ tags: ["a"], description: "x", disk: { scsi0: disk(1) } });
    const plan = await vm.plan({ tags: ["A"], description: "x\n", disk: { scsi0: disk("1024M") } });
    expect(plan.action).toBe("no-op");
  });

  test("a storage's rounding is no difference, and no shrink", async () => {
    const { vm, stored } = await withVm({ disk: { scsi0: disk("1022M", { datastore_id: "local-lvm" }) } });
    await vm.apply({ disk: { scsi0: disk("1025M", { datastore_id: "local-lvm", ssd: true }) } });
    expect(stored().disks.scsi0.size).toBe(1028 * 1024 ** 2);
  });

  test("the MAC, the ID and the boot order that Proxmox chose survive an update", async () => {
    const { vm, stored } = await withVm({ disk: { scsi0: disk(1) }, network_device: { net0: { bridge: "vmbr0" } } });
    const { net0, boot } = stored().config;
    const { writes, planned } = await vm.apply({ network_device: { net0: { bridge: "vmbr1" } } });
    expect(writes).toEqual([["PUT /config", { net0: net0.replace("vmbr0", "vmbr1") }]]);
    expect(stored().config.boot).toBe(boot);
    expect(planned).toMatchObject({
      id: 100,
      boot_order: ["scsi0", "net0"],
      network_device: { net0: { mac_address: net0.slice(7, 24) } },
    });
  });

  test("a pool that someone else chose is left alone, until pool_id says otherwise", async () => {
    const { vm, sim, stored } = await withVm();
    await sim.api("PUT", "/pools", { poolid: "pool1", vms: "100" });
    expect((await vm.apply()).action).toBe("no-op");
    expect(vm.state.pool_id).toBe("pool1");
    await sim.api("POST", "/pools", { poolid: "pool2" });
    await vm.apply({ pool_id: "pool2" });
    expect(stored().pool).toBe("pool2");
    await vm.apply({ pool_id: "" });
    expect(stored().pool).toBeUndefined();
  });

  test("a change made outside shows as that drift, and nothing else", async () => {
    const config = {
      power_state: "stopped",
      disk: { scsi0: disk(1) },
      network_device: { net0: { bridge: "vmbr0" } },
      boot_order: ["scsi0", "net0"],
      hook_script_file_id: "local:snippets/hook.sh",
      hostpci: { hostpci0: { mapping: "gpu" } },
    };
    const { vm, edit } = await withVm(config, { login: "root" });
    await edit({ boot: "order=net0", delete: "hookscript", hostpci0: "mapping=gpu,rombar=0" });
    const { prior, planned } = await vm.plan();
    const differing = Object.keys(planned).filter(
      (name) => JSON.stringify(planned[name]) !== JSON.stringify(prior[name]),
    );
    expect(differing.sort()).toEqual(["boot_order", "hook_script_file_id", "hostpci", "pending_changes"]);
    expect((await vm.apply()).writes).toEqual([
      ["PUT /config", { hookscript: "local:snippets/hook.sh", hostpci0: "mapping=gpu" }],
      ["PUT /config", { boot: "order=scsi0;net0" }],
    ]);
  });

  test("the machine version that Windows pins is no diff, and writes keep it", async () => {
    const { vm, stored } = await withVm({
      machine: "q35",
      operating_system: { type: "win11" },
      power_state: "stopped",
    });
    const pinned = stored().config.machine;
    expect(pinned).toMatch(/^pc-q35-\d/);
    expect(vm.state.machine).toBe("q35");
    expect((await vm.apply({ viommu: "intel" })).writes).toEqual([
      ["PUT /config", { machine: `${pinned},viommu=intel` }],
    ]);
  });

  test("an omitted machine follows the pin", async () => {
    const { vm, stored } = await withVm({ power_state: "stopped" });
    await vm.apply({ operating_system: { type: "win11" } });
    expect(vm.state.machine).toMatch(/^pc-i440fx-\d/);
    expect(stored().config.machine).toBe(vm.state.machine);
  });

  test.each([1, 2, 3, 4])("the boot order outlasts a new CD-ROM, with keys handled in order %i", async (seed) => {
    const config = {
      power_state: "stopped",
      disk: { scsi0: disk(1) },
      network_device: { net0: {} },
      boot_order: ["net0"],
    };
    const { vm, stored } = await withVm(config, { seed });
    await vm.apply({ cdrom: { ide2: { file_id: "none" } }, boot_order: ["scsi0"] });
    expect(stored().config.boot).toBe("order=scsi0");
    const { writes } = await vm.apply({ cdrom: { ide2: { file_id: "local:iso/blank.iso" } } });
    expect(writes).toEqual([
      ["PUT /config", { ide2: "local:iso/blank.iso,media=cdrom" }],
      ["PUT /config", { boot: "order=scsi0" }],
    ]);
  });

  test("settings that live only in Terraform change the state alone", async () => {
    const { vm, edit } = await withVm({ disk: { scsi0: disk(1) } });
    await edit({ cores: 2 });
    await vm.apply({ cpu: { cores: 2 } });
    const { writes, warnings, action } = await vm.apply({
      timeouts: { create: "1m" },
      wait_for: { ip: "ipv4" },
      stop_on_destroy: true,
      reboot_after_update: true,
      disk: { scsi0: disk(1, { import_from: "local:import/disk.raw" }) },
    });
    expect({ writes, action }).toEqual({ writes: [], action: "update" });
    expect(warnings).toEqual([expect.stringContaining("will not be restarted for its pending changes")]);
  });
});

describe("parsing", () => {
  test("odd spellings read without a diff, and unknown options survive an edit", async () => {
    const world = await inProcess();
    world.sim.seed.vm(100, {
      memory: "current=2048",
      cpulimit: "1.50",
      agent: "enabled=on,,guest-fsfreeze=no",
      scsi0: "my.store:vm-100-disk-0,size=1048576K",
      scsi1: "my.store:vm-100-disk-1",
      usb0: "spice",
    });
    const vm = manage(world, {
      memory: { size: 2048 },
      cpu: { limit: 1.5 },
      agent: { enabled: true, freeze_fs: false },
      disk: { scsi0: { datastore_id: "my.store", size: "1" }, scsi1: {} },
      usb: { usb0: { host: "spice" } },
    });
    await vm.resource.import("100");
    expect((await vm.plan()).action).toBe("no-op");
  });

  test("a custom CPU model goes to Proxmox as written, and its refusal points at the attribute", async () => {
    const { vm } = await withVm({ power_state: "stopped" });
    expect(await vm.failed({ vga: { type: "hologram" }, name: "b" })).toEqual([
      expect.stringMatching(/^vga\.type: Unable to update VM 100: [^]*hologram/),
    ]);
    expect((await vm.plan({ cpu: { type: "custom-new" }, machine: "pc-q35-99.0" })).action).toBe("update");
  });

  test.each([
    [
      "two devices in one slot",
      { disk: { ide2: disk(1) }, cdrom: { ide2: { file_id: "none" } } },
      /^disk\["ide2"\]: Two devices/,
    ],
    [
      "a cloud-init drive in a disk's slot",
      { disk: { ide2: disk(1) }, initialization: { interface: "ide2" } },
      /^initialization.interface: Two devices/,
    ],
    ["ssd on virtio", { disk: { virtio0: disk(1, { ssd: true }) } }, /^disk\["virtio0"\].ssd: /],
    ["more vcpus than cores", { cpu: { cores: 2, sockets: 2 }, vcpus: 5 }, /^vcpus: .*5.*4/],
    ["a balloon above the size", { memory: { size: 512, balloon: 1024 } }, /^memory.balloon: /],
    [
      "an address with no prefix",
      { initialization: { ip_config: { net0: { ipv4: { address: "10.0.0.1" } } } } },
      /ipv4.address: /,
    ],
    [
      "a made-up key",
      { initialization: { user_account: { keys: ["ssh-ed25519 AAAA fake"] } } },
      /keys\[0\]: Invalid SSH key/,
    ],
    ["CPU flags with no type", { cpu: { flags: ["+aes"] } }, /^cpu.type: Missing value/],
    ["a disk with no size", { disk: { scsi0: { datastore_id: "local" } } }, /^disk\["scsi0"\].size: Missing value/],
    [
      "a compressed image",
      { disk: { scsi0: disk(1, { import_from: "local:import/a.raw.xz" }) } },
      /import_from: .*proxmox_file/,
    ],
    ["a tag with a space", { tags: ["a", "b c"] }, /must be one tag .*, but is "b c"\.$/],
    ["an empty MAC", { network_device: { net0: { mac_address: "" } } }, /set it to null\. It is ""\.$/],
    ["a boot device that is not there", { boot_order: ["scsi0"] }, /^boot_order: .*scsi0/],
    ["a running template", { template: true, power_state: "running" }, /^power_state: /],
  ])("%s is refused at plan time", async (_, config, message) => {
    const world = await inProcess();
    expect(await manage(world, config).refused()).toEqual([expect.stringMatching(message)]);
    expect(world.sim.requests.all()).toEqual([]);
  });
});

test.each([
  [
    "pcie on hostpci0",
    { hostpci: { hostpci0: { mapping: "gpu", pcie: true } } },
    { machine: "q35" },
    { machine: "pc" },
  ],
  ["memory hotplug", { hotplug: ["memory"] }, { numa: { enabled: true } }, { numa: null }],
  ["huge pages", { memory: { hugepages: "2" } }, { numa: { enabled: true } }, { numa: { enabled: false } }],
])("%s gets a warning without what it needs, whichever of the two changes", async (what, wish, need, without) => {
  const warning = [expect.stringContaining(`VM 100 cannot start with ${what}`)];
  const { vm } = await withVm({ power_state: "stopped" }, { login: "root" });
  expect((await vm.plan(wish)).warnings).toEqual(warning);
  expect((await vm.apply({ ...wish, ...need })).warnings).toEqual([]);
  expect((await vm.plan(without)).warnings).toEqual(warning);
});

test("virtiofs beside memory hotplug gets a warning", async () => {
  const { vm } = await withVm({ power_state: "stopped", hotplug: ["memory"], numa: { enabled: true } });
  expect((await vm.plan({ virtiofs: { virtiofs0: { mapping: "share" } } })).warnings).toEqual([
    expect.stringContaining("VM 100 cannot start with virtiofs0"),
  ]);
});
