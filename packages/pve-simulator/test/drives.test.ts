import { describe, expect, it } from "vitest";
import { simulate } from "./harness.js";

const vms = "/nodes/pve/qemu";
const vm = `${vms}/100`;
const content = (storage: string) => `/nodes/pve/storage/${storage}/content`;

async function created(keys: Record<string, string> = {}) {
  const { sim } = await simulate();
  await sim.api("POST", vms, { vmid: 100, ...keys });
  return sim;
}

describe("a CD-ROM in a slot that cannot hold one", () => {
  it("is passed over by an update", async () => {
    const sim = await created({ virtio0: "local:1" });
    const before = sim.vms.get(100).config;
    await sim.api("PUT", `${vm}/config`, { virtio0: "none", efidisk0: "none" });
    expect(sim.vms.get(100).config).toEqual(before);
  });

  it("is stored by a create, counts as a disk without a volume, and can be deleted", async () => {
    const sim = await created({ virtio0: "none" });
    expect(sim.vms.get(100).config).toMatchObject({ virtio0: "none,media=cdrom", boot: "order=virtio0" });
    await expect(sim.api("POST", `${vm}/move_disk`, { disk: "virtio0", storage: "data" })).rejects.toThrow(
      "disk 'virtio0' has no associated volume",
    );
    await expect(sim.api("PUT", `${vm}/resize`, { disk: "virtio0", size: "1G" })).rejects.toThrow(
      "unable to parse volume ID ''",
    );
    await sim.api("PUT", `${vm}/config`, { delete: "virtio0" });
    expect(sim.vms.get(100).config).not.toHaveProperty("virtio0");
  });

  it("is stored if it is a cloud-init drive on VirtIO, but not in the EFI slot", async () => {
    const sim = await created();
    await sim.api("PUT", `${vm}/config`, { virtio0: "local:cloudinit" });
    expect(sim.vms.get(100).config.virtio0).toBe("local:100/vm-100-cloudinit.qcow2,media=cdrom");
    const problem = "unable to parse value of 'efidisk0' - format error";
    await expect(sim.api("PUT", `${vm}/config`, { efidisk0: "data:cloudinit" })).rejects.toThrow(problem);
    await expect(sim.api("POST", vms, { vmid: 101, efidisk0: "data:cloudinit" })).rejects.toThrow(problem);
  });
});

it("a SCSI CD-ROM drive can be plugged into a running VM only with a medium", async () => {
  const sim = await created();
  await sim.api("POST", `${vm}/status/start`);
  await sim.api("PUT", `${vm}/config`, { scsi1: "local:iso/blank.iso,media=cdrom" });
  await expect(sim.api("PUT", `${vm}/config`, { scsi2: "none,media=cdrom" })).rejects.toThrow(
    "hotplug problem - unable to parse volume ID 'none'",
  );
  expect(sim.vms.get(100).pending).toEqual({ scsi2: "none,media=cdrom" });
});

it("a VM does not start with a volume on a storage that is meant for other content", async () => {
  const sim = await created({ ide2: "isos:cloudinit" });
  await expect(sim.api("POST", `${vm}/status/start`)).rejects.toThrow(
    "storage 'isos' does not support content-type 'images'",
  );
});

it("a disk that is not named `vm-…` cannot become a base volume", async () => {
  const sim = await created();
  await sim.api("POST", content("local"), { vmid: 100, filename: "data.raw", size: "4M" });
  await sim.api("PUT", `${vm}/config`, { scsi0: "local:100/data.raw" });
  await expect(sim.api("POST", `${vm}/template`)).rejects.toThrow(
    "file '/var/lib/vz/images/100/data.raw' already exists",
  );
  expect(sim.vms.get(100).config.template).toBe("1");
});

it("a disk whose file is gone cannot be reassigned or become a base volume", async () => {
  const sim = await created({ scsi0: "data:1" });
  await sim.api("POST", vms, { vmid: 101 });
  await sim.api("DELETE", `${content("data")}/100/vm-100-disk-0.raw`);
  await expect(sim.api("POST", `${vm}/move_disk`, { disk: "scsi0", "target-vmid": 101 })).rejects.toThrow(
    "rename '/mnt/data/images/100/vm-100-disk-0.raw' to '/mnt/data/images/101/vm-101-disk-0.raw' failed",
  );
  await expect(sim.api("POST", `${vm}/template`)).rejects.toThrow("file_size_info on '100/vm-100-disk-0.raw' failed");
});

it("an OVA archive as a whole is no source for an import", async () => {
  const sim = await created();
  await expect(sim.api("PUT", `${vm}/config`, { scsi0: "local:0,import-from=local:import/a.ova" })).rejects.toThrow(
    "volume 'local:import/a.ova' - not a QEMU image format 'ova'",
  );
});

describe("a snapshot", () => {
  it("takes a disk back to the size that it had", async () => {
    const sim = await created({ scsi0: "local:1,format=qcow2" });
    await sim.api("POST", `${vm}/snapshot`, { snapname: "small" });
    await sim.api("PUT", `${vm}/resize`, { disk: "scsi0", size: "4G" });
    await sim.api("POST", `${vm}/snapshot/small/rollback`);
    await sim.api("PUT", `${vm}/resize`, { disk: "scsi0", size: "+1G" });
    expect(sim.vms.get(100).config.scsi0).toContain("size=2G");
  });

  it("of a template cannot be deleted, and trying leaves a lock", async () => {
    const sim = await created();
    await sim.api("POST", `${vm}/snapshot`, { snapname: "first" });
    await sim.api("PUT", `${vm}/config`, { template: 1 });
    await expect(sim.api("DELETE", `${vm}/snapshot/first`)).rejects.toThrow("if vm is a template");
    expect(sim.vms.get(100).config.lock).toBe("snapshot-delete");
  });
});

describe("a clone", () => {
  it("to an ID that another node holds fails in its task, and leaves that VM alone", async () => {
    const sim = await created();
    await sim.api("POST", "/nodes/pve2/qemu", { vmid: 101, name: "other" });
    await expect(sim.api("POST", `${vm}/clone`, { newid: 101 })).rejects.toThrow(
      "close (rename) atomic file '/etc/pve/nodes/pve/qemu-server/101.conf' failed: File exists",
    );
    expect(sim.vms.get(101).config.name).toBe("other");
  });

  it("inherits the list of what the cloud-init drive lacks", async () => {
    const sim = await created({ ide2: "local:cloudinit" });
    await sim.api("POST", `${vm}/status/start`);
    await sim.api("PUT", `${vm}/config`, { ciuser: "admin" });
    await sim.api("POST", `${vm}/clone`, { newid: 101 });
    expect(await sim.api("GET", `${vms}/101/cloudinit`)).toEqual([{ key: "ciuser", pending: "admin" }]);
  });
});
