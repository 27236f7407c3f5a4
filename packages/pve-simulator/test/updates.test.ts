import { describe, expect, it } from "vitest";
import { simulate, withToken } from "./harness.js";

const vms = "/nodes/pve/qemu";
const config = `${vms}/100/config`;

describe("the order of an update's keys", () => {
  async function outcome(seed: number) {
    const { sim } = await simulate({ seed, cluster: "single" });
    await sim.api("POST", vms, { vmid: 100, net0: "virtio" });
    await sim.api("PUT", config, { scsi0: "local:1", scsi1: "local:2", boot: "order=scsi0", ide2: "none,media=cdrom" });
    return sim.vms.get(100);
  }

  it("is the same for the same seed, like the addresses that are made up", async () => {
    const [first, second] = [await outcome(7), await outcome(7)];
    expect({ ...second.config, meta: "" }).toEqual({ ...first.config, meta: "" });
  });

  it("gives, across seeds, exactly the outcomes that were recorded", async () => {
    const outcomes = await Promise.all(Array.from({ length: 12 }, (_, seed) => outcome(seed)));
    expect(new Set(outcomes.map((vm) => vm.config.boot))).toEqual(new Set(["order=scsi0", "order=net0;ide2"]));
    expect(new Set(outcomes.map((vm) => vm.disks.scsi0?.volid.slice(-10)))).toEqual(
      new Set(["disk-0.raw", "disk-1.raw"]),
    );
  });
});

describe("an update", () => {
  it("that fails halfway leaves its deletions pending, for the next one to apply", async () => {
    const { sim } = await simulate();
    await sim.api("POST", vms, { vmid: 100, cores: 2 });
    await expect(sim.api("PUT", config, { delete: "cores", boot: "order=scsi9" })).rejects.toThrow("invalid bootorder");
    expect(sim.vms.get(100)).toMatchObject({ config: { cores: "2" }, pending: { cores: null } });
    await sim.api("PUT", config, { name: "a" });
    expect(sim.vms.get(100).config).not.toHaveProperty("cores");
  });

  it.each([
    [{ cores: "+2" }, "unable to parse value of 'cores' - type check ('integer') failed - got '+2'"],
    [{ ciuser: "a\nlock: backup" }, "unable to parse value of 'ciuser' - property contains a line feed"],
    [{ machine: "pc,viommu=intel" }, "to use Intel vIOMMU please set the machine type to q35"],
    [{ constructor: "1" }, "property is not defined in schema"],
    [{ delete: "constructor" }, "unknown option 'constructor'"],
    [{ vga: "std,constructor=1" }, "vga.constructor: property is not defined in schema"],
  ])("refuses %j and changes nothing", async (params, message) => {
    const { sim } = await simulate();
    await sim.api("POST", vms, { vmid: 100 });
    const before = sim.vms.get(100).file;
    await expect(sim.api("PUT", config, params)).rejects.toThrow(message);
    expect(sim.vms.get(100).file).toBe(before);
  });

  it("needs the right to use each VLAN of a trunk", async () => {
    const { sim, send } = await simulate();
    await sim.api("POST", vms, { vmid: 100 });
    const bridge = "/sdn/zones/localnetwork/vmbr0";
    const token = withToken(sim.access.addToken({ "/vms/100": ["VM.Config.Network"], [`${bridge}/10`]: ["SDN.Use"] }));
    expect((await send(`PUT ${config}`, { net0: "virtio,bridge=vmbr0,tag=10" }, token)).status).toBe(200);
    const refused = await send(`PUT ${config}`, { net1: "virtio,bridge=vmbr0,trunks=10-11" }, token);
    expect(refused.reason).toBe(`Permission check failed (${bridge}/11, SDN.Use)`);
  });

  it("changes the options of a passed-through disk that the VM already has", async () => {
    const { sim } = await simulate();
    sim.seed.vm(100, { scsi0: "/dev/disk/by-id/ata-1,size=8G" });
    await sim.api("PUT", config, { scsi0: "/dev/disk/by-id/ata-1,backup=0" });
    expect(sim.vms.get(100).config.scsi0).toBe("/dev/disk/by-id/ata-1,backup=0,size=8G");
  });
});

it("an outside edit changes the file and its digest, and nothing else", async () => {
  const { sim } = await simulate();
  await sim.api("POST", vms, { vmid: 100, scsi0: "local:1" });
  const { digest } = (await sim.api("GET", config)) as { digest: string };
  sim.vms.edit(100, { cores: 4, scsi0: null });
  expect(sim.vms.get(100)).toMatchObject({ config: { cores: "4" }, disks: {} });
  expect(sim.volumes.all(100)).toHaveLength(1);
  await expect(sim.api("PUT", config, { digest, name: "a" })).rejects.toThrow("checksum mismatch");
  expect(() => sim.vms.get(101)).toThrow("no VM 101");
});

it("a disk goes to another VM only into a slot that takes its options", async () => {
  const { sim } = await simulate();
  await sim.api("POST", vms, { vmid: 100, scsi0: "local:1,ssd=1" });
  await sim.api("POST", vms, { vmid: 101 });
  await expect(
    sim.api("POST", `${vms}/100/move_disk`, { disk: "scsi0", "target-vmid": 101, "target-disk": "virtio0" }),
  ).rejects.toThrow("for target disk format - format error");
});

it("cloud-init gives no address to a NIC that has both DHCP and a gateway", async () => {
  const { sim } = await simulate();
  await sim.api("POST", vms, { vmid: 100, net0: "virtio", ipconfig0: "ip=dhcp,gw=192.0.2.1" });
  const network = await sim.api("GET", `${vms}/100/cloudinit/dump`, { type: "network" });
  expect(network).toContain("subnets:\n    - type: nameserver");
});
