import { describe, expect, it } from "vitest";
import { simulate } from "./harness.js";

const vm = "/nodes/pve/qemu/100";

async function running(keys: Record<string, string>, guest = {}) {
  const { sim } = await simulate();
  sim.guests.set(100, guest);
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, ...keys });
  await sim.api("POST", `${vm}/status/start`);
  return sim;
}

describe("a running VM", () => {
  it.each([
    [{ scsi0: "local:1" }, { delete: "scsi0" }, "can't unplug bootdisk 'scsi0'"],
    [{ scsi0: "local:1", sata0: "local:1" }, { sata0: "local:2" }, "can't unplug device 'sata0'"],
    [{ ide2: "none,media=cdrom" }, { ide2: "local:1" }, "unable to change media type"],
    [{ scsi0: "local:1", virtio0: "local:1" }, { delete: "virtio0" }, "hot-unplugging device 'virtio0'"],
    [{ scsi0: "local:1", scsi1: "local:1", scsihw: "virtio-scsi-single" }, { delete: "scsi1" }, "device 'virtioscsi1'"],
    [{ scsi0: "local:1", scsi7: "local:1", boot: "order=scsi7" }, { delete: "scsi0" }, "device 'scsihw0'"],
    [{}, { net0: "virtio,bridge=vmbr0,mtu=9000" }, "bigger than the bridge MTU '1500'"],
    [{ hotplug: "cpu", cores: "2", vcpus: "1" }, { vcpus: "3" }, "can't add more vcpus than maxcpus"],
  ])("with %j keeps %j pending, and says why", async (keys, change, problem) => {
    const sim = await running(keys, { obeysUnplug: false });
    const before = sim.vms.get(100).config;
    await expect(sim.api("PUT", `${vm}/config`, change)).rejects.toThrow(problem);
    expect(sim.vms.get(100).config).toEqual(before);
    expect(sim.vms.get(100).pending).toHaveProperty("delete" in change ? change.delete : Object.keys(change));
  });

  it.each([
    ["l26", {}],
    ["win7", { usb0: "spice" }],
  ])("of type %s has %j pending after a USB device is added", async (ostype, pending) => {
    const sim = await running({ ostype });
    await sim.api("PUT", `${vm}/config`, { usb0: "spice" });
    expect(sim.vms.get(100).pending).toEqual(pending);
  });

  it("gives up memory in whole modules", async () => {
    const sim = await running({ hotplug: "memory", numa: "1", memory: "4096" });
    await sim.api("PUT", `${vm}/config`, { memory: 2100 });
    expect(sim.vms.get(100).config.memory).toBe("2048");
  });

  it("is hibernated into a volume, which its next start frees", async () => {
    const sim = await running({ scsi0: "local-lvm:1" });
    await sim.api("POST", `${vm}/status/suspend`, { todisk: true });
    expect(sim.vms.get(100)).toMatchObject({ status: "stopped", config: { lock: "suspended" } });
    expect(sim.volumes.all(100)).toHaveLength(2);
    await sim.api("POST", `${vm}/status/start`);
    expect(sim.vms.get(100).status).toBe("running");
    expect(Object.keys(sim.vms.get(100).config)).not.toContain("lock");
    expect(sim.volumes.all(100)).toHaveLength(1);
  });
});

describe("a shutdown that the guest ignores", () => {
  async function shuttingDown(keys: Record<string, string>) {
    const sim = await running(keys, { obeysShutdown: false, agent: false });
    sim.clock.speed = 0;
    return { sim, outcome: sim.api("POST", `${vm}/status/shutdown`).catch(String) };
  }

  it("waits for the `down` of `startup`", async () => {
    const { sim, outcome } = await shuttingDown({ startup: "down=90" });
    await sim.clock.advance(0);
    await sim.clock.advance(89_000);
    expect(sim.tasks.all("qmshutdown")[0]?.exitStatus).toBeUndefined();
    await sim.clock.advance(2000);
    expect(await outcome).toContain("got timeout");
  });

  it("gives way to a stop that overrules it", async () => {
    const { sim, outcome } = await shuttingDown({});
    await sim.clock.advance(1000);
    await sim.api("POST", `${vm}/status/stop`, { "overrule-shutdown": true });
    expect(await outcome).toContain("received interrupt");
    expect(sim.vms.get(100).status).toBe("stopped");
  });
});

describe("a snapshot", () => {
  it("with memory brings back a running VM, its keys and none of its later disks", async () => {
    const sim = await running({ scsi0: "local-lvm:1", name: "then", description: "then" });
    await sim.api("POST", `${vm}/snapshot`, { snapname: "one", vmstate: true });
    await sim.api("PUT", `${vm}/config`, { scsi1: "local-lvm:1", name: "now", description: "now" });
    const before = sim.vms.get(100);
    await sim.api("POST", `${vm}/snapshot/one/rollback`);
    const after = sim.vms.get(100);
    expect(after).toMatchObject({ status: "running", config: { name: "then", description: "now", parent: "one" } });
    expect(after.disks).toEqual({ scsi0: before.disks.scsi0, unused0: before.disks.scsi1 });
    expect(after.config.vmgenid).not.toBe(before.config.vmgenid);
  });

  it("hands its children to its parent when deleted, and frees its memory", async () => {
    const sim = await running({ scsi0: "local-lvm:1" });
    for (const snapname of ["one", "two", "three"]) {
      await sim.api("POST", `${vm}/snapshot`, { snapname, vmstate: snapname === "two" });
    }
    await sim.api("DELETE", `${vm}/snapshot/two`);
    expect(await sim.api("GET", `${vm}/snapshot/three/config`)).toMatchObject({ parent: "one" });
    expect(sim.volumes.all(100)).toHaveLength(1);
  });
});

it.each(["qmcreate", "qmclone", "qmmove", "qmsnapshot"])("a failed %s leaves no VM, volume or lock", async (type) => {
  const { sim } = await simulate();
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local-lvm:1" });
  const state = () => [sim.vms.ids(), sim.vms.get(100).file, sim.volumes.all()];
  const before = state();
  sim.tasks.fail(type, "disk full");
  const calls: Record<string, () => Promise<unknown>> = {
    qmcreate: () => sim.api("POST", "/nodes/pve/qemu", { vmid: 101, scsi0: "local:1" }),
    qmclone: () => sim.api("POST", `${vm}/clone`, { newid: 101 }),
    qmmove: () => sim.api("POST", `${vm}/move_disk`, { disk: "scsi0", storage: "local" }),
    qmsnapshot: () => sim.api("POST", `${vm}/snapshot`, { snapname: "one" }),
  };
  await expect(calls[type]?.()).rejects.toThrow("disk full");
  expect(state()).toEqual(before);
});
