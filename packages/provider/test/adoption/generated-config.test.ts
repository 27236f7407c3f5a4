import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { inProcess } from "../support/in-process.js";
import { disksIn, disksOf, needsRealFolder, OWN_FOLDER, REAL_FOLDER, samplesIn, type Sample } from "./corpus.js";

/** As few clusters as it takes for every sample to have its own ID, each as a folder of links. */
function toClusters(samples: readonly Sample[]) {
  const clusters: Map<number, Sample>[] = [];
  for (const [index, sample] of samples.entries()) {
    const id = sample.id ?? 900_000 + index;
    const cluster = clusters.find((taken) => !taken.has(id)) ?? clusters[clusters.push(new Map()) - 1];
    cluster.set(id, sample);
  }
  return clusters.map((vms) => {
    const vmConfigs = mkdtempSync(join(tmpdir(), "vm-configs-"));
    onTestFinished(() => rmSync(vmConfigs, { recursive: true }));
    for (const [id, { path }] of vms) symlinkSync(resolve(path), join(vmConfigs, `${id}.conf`));
    return { vmConfigs, vms };
  });
}

async function expectRoundTrips(folder: string | undefined, type: string) {
  for (const { vmConfigs, vms } of toClusters(samplesIn(folder))) {
    const { core, writes } = await inProcess({ vmConfigs });
    for (const [id, { name, text }] of vms) {
      const vm = core.resource(type);
      const state = await vm.import(String(id));
      expect.soft(disksOf(state), name).toEqual(disksIn(text, id));
      const plan = await vm
        .plan(await vm.generateConfig())
        .catch((error) => ({ planned: String(error), warnings: [] }));
      if (type === "proxmox_vm") expect.soft(plan.planned, name).toEqual(state);
      else expect.soft(plan, name).toMatchObject({ action: "no-op" });
      expect.soft(plan.warnings, name).toEqual([]);
    }
    expect(writes()).toEqual([]);
  }
}

describe("the generated configuration validates and plans no change", () => {
  test.each(["proxmox_vm", "proxmox_cloned_vm"])("for odd VMs, as %s", (type) => expectRoundTrips(OWN_FOLDER, type));

  test.runIf(needsRealFolder)("for every file in TERRAMOX_VM_CONFIGS", () =>
    expectRoundTrips(REAL_FOLDER, "proxmox_vm"),
  );
});

const withoutNulls = (value: unknown) => JSON.parse(JSON.stringify(value, (_, child) => child ?? undefined));

test("it holds what a person would have written", async () => {
  const { core } = await inProcess({ vmConfigs: OWN_FOLDER });
  async function generated(id: string) {
    const vm = core.resource("proxmox_vm");
    await vm.import(id);
    return withoutNulls(await vm.generateConfig());
  }

  expect(await generated("210")).toEqual({ id: 210, node_name: "pve" });
  const { disk, efi_disk, tpm_state, network_device, boot_order, smbios, cdrom } = await generated("202");
  expect({ disk, efi_disk, tpm_state, boot_order, smbios, cdrom }).toEqual({
    disk: {
      scsi0: { datastore_id: "local-lvm", size: "64G", discard: "on", iothread: true, ssd: true },
      scsi2: { datastore_id: "local-lvm", size: "1536M" },
      scsi10: { existing_volume: "/dev/disk/by-id/ata-DISK_WD-0123:4", backup: false, serial: "WD 0123" },
    },
    efi_disk: { datastore_id: "local-lvm", type: "4m", pre_enrolled_keys: true },
    tpm_state: { datastore_id: "local-lvm", version: "v2.0" },
    boot_order: ["scsi0", "ide2", "net0", "hostpci0", "usb1"],
    smbios: { manufacturer: "Acme, Inc.", serial: "ds=nocloud" },
    cdrom: { ide2: { file_id: "local:iso/Win11 (en 64).iso" }, sata0: { file_id: "none" } },
  });
  expect(network_device.net0).toMatchObject({ mac_address: "BC:24:11:00:02:02", model: "virtio" });
  expect(await generated("206")).toMatchObject({
    template: true,
    protection: true,
    disk: { virtio0: { format: "qcow2" } },
  });
  expect((await generated("203")).description).toBe(
    'Caf\u00e9 costs ${price} or %{if}, "quoted" \\back\\slash\n\n  indented: <b>bold</b>\ttab',
  );
});
