import { runSteps } from "@terramox/acctest";
import { expect, onTestFinished, test } from "vitest";
import { providerConfig, startCluster, takeWrites } from "./support/cluster.js";
import { block, terraform } from "./support/terraform.js";

const web = {
  node_name: "pve",
  name: "web",
  tags: ["Web", "db"],
  cpu: { cores: 2, type: "host" },
  memory: { size: 2048 },
  operating_system: { type: "l26" },
  scsi_hardware: "virtio-scsi-single",
  serial_device: { serial0: { device: "socket" } },
  disk: { scsi0: { datastore_id: "local-lvm", size: 32, import_from: "local:import/disk.qcow2" } },
  network_device: { net0: { bridge: "vmbr0", vlan_id: 20 } },
  initialization: { datastore_id: "local-lvm", ip_config: { net0: { ipv4: { address: "dhcp" } } } },
};
const config = (changes = {}) => block('resource "proxmox_vm" "web"', { ...web, ...changes });

test("creates, changes, imports and destroys a VM @binary @simulator", async () => {
  const sim = await startCluster();
  onTestFinished(() => sim.close());
  const tf = await terraform(providerConfig(sim), { launched: true });

  await runSteps(tf, [
    {
      config: config(),
      actions: { "proxmox_vm.web": "create" },
      state: { "proxmox_vm.web": { id: 100, status: "running", disk: { scsi0: { size: "32", format: "raw" } } } },
      warning: [],
    },
  ]);
  const created = sim.vms.get(100);
  const volume = sim.volumes.of(100, "scsi0");
  expect(created.config).toMatchObject({ tags: "db;web", scsi0: "local-lvm:vm-100-disk-0,size=32G", cpu: "host" });
  takeWrites(sim);

  const grown = { disk: { scsi0: { ...web.disk.scsi0, size: "40G" } }, network_device: { net0: { bridge: "vmbr1" } } };
  await runSteps(tf, [{ config: config(grown), actions: { "proxmox_vm.web": "update" }, warning: [] }]);
  expect(takeWrites(sim)).toEqual([
    ["PUT /resize", { disk: "scsi0", size: String(40 * 1024 ** 3) }],
    ["PUT /config", { net0: created.config.net0.replace("vmbr0,tag=20", "vmbr1") }],
  ]);
  expect(sim.volumes.of(100, "scsi0").identity).toBe(volume.identity);
  expect(sim.vms.get(100).pid).toBe(created.pid);

  await tf.run(["state", "rm", "proxmox_vm.web"]);
  await tf.import("proxmox_vm.web", "pve/100");
  await runSteps(tf, [{ config: config({ ...grown, disk: { scsi0: { size: 40 } } }), actions: {} }]);
  expect(takeWrites(sim)).toEqual([]);

  await tf.destroy();
  expect(sim.vms.ids()).toEqual([]);
  expect(sim.volumes.all(100)).toEqual([]);
});
