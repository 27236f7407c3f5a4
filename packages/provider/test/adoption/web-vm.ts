import type { Simulator } from "@terramox/pve-simulator";

export const UUID = "0b7e6c1a-5d2f-4c3b-9a8e-1f2e3d4c5b6a";

/** A running VM as the web interface makes it, on pve2 and in a pool. */
export function seedWeb(sim: Simulator, more: Record<string, string> = {}, id = 104): void {
  const config = {
    name: "web",
    boot: "order=scsi0",
    cores: 2,
    memory: 2048,
    ostype: "l26",
    scsihw: "virtio-scsi-single",
    scsi0: `san:vm-${id}-disk-0,iothread=1,size=32G`,
    net0: "virtio=BC:24:11:00:01:04,bridge=vmbr0,firewall=1",
    smbios1: `uuid=${UUID}`,
    vmgenid: "3f9d2c1b-7a6e-4d5c-8b9a-0e1f2a3b4c5d",
    ...more,
  };
  sim.seed.storage({ id: "san", type: "lvmthin", content: ["images"], shared: true });
  sim.seed.vm(id, config, { node: "pve2", pool: "pool1", running: true });
}

/** That VM as a person describes it. */
export const matchingConfig = {
  node_name: "pve2",
  name: "web",
  cpu: { cores: 2 },
  memory: { size: 2048 },
  operating_system: { type: "l26" },
  scsi_hardware: "virtio-scsi-single",
  disk: { scsi0: { datastore_id: "san", size: "32", iothread: true } },
  network_device: { net0: { bridge: "vmbr0", firewall: true } },
};
