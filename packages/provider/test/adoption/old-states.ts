import { UUID } from "./web-vm.js";

// The VM of web-vm.ts as other providers store it: bpg/proxmox 0.111 and Telmate/proxmox 3.0, all at schema version 0.
// The plugin SDK stores a block as a list, and what is unset as "", 0 or false.

const destroyFlags = { stop_on_destroy: false, purge_on_destroy: true, delete_unreferenced_disks_on_destroy: true };

export const bpgDisk = (slot: string, name: string, more = {}) => ({
  interface: slot,
  datastore_id: "san",
  path_in_datastore: name,
  file_id: "",
  import_from: "",
  size: 32,
  speed: [],
  ...more,
});

export const bpgClassic = (id = 104) => ({
  ...destroyFlags,
  id: String(id),
  vm_id: id,
  node_name: "pve2",
  name: "web",
  started: true,
  reboot_after_update: true,
  timeout_create: 1800,
  clone: [],
  cpu: [{ cores: 2, type: "qemu64", hotplugged: 0 }],
  memory: [{ dedicated: 2048, floating: 0 }],
  disk: [bpgDisk("scsi0", `vm-${id}-disk-0`)],
  network_device: [{ bridge: "vmbr0", mac_address: "BC:24:11:00:01:04", vlan_id: 0 }],
  ipv4_addresses: [["127.0.0.1"], ["10.0.0.4"]],
  initialization: [],
  smbios: [],
});

export const bpgVm = (id = 104) => ({
  ...destroyFlags,
  id,
  node_name: "pve2",
  name: "web",
  description: null,
  tags: [],
  template: null,
  cpu: { cores: 2, numa: null, vcpus: null, limit: null },
  cdrom: null,
  rng: null,
  vga: null,
  timeouts: null,
});

export const bpgClone = (id = 104) => ({
  ...bpgVm(id),
  delete_unreferenced_disks_on_destroy: false,
  started: true,
  clone: { source_vm_id: 9000, full: true, retries: 3, pool_id: null },
  delete: { network: ["net1"], disk: null },
  memory: { size: 2048 },
  network: { net0: { bridge: "vmbr0", tag: null, trunks: [10, 20] } },
  disk: { scsi0: { file: `san:vm-${id}-disk-0`, datastore_id: "san", size_gb: 32, import_from: null } },
});

export const telmate = (id = 104) => ({
  id: `pve2/qemu/${id}`,
  vmid: id,
  name: "web",
  target_node: "pve2",
  current_node: "pve2",
  clone: null,
  clone_id: null,
  cipassword: "",
  agent: 0,
  memory: 2048,
  tags: " ",
  disk: [],
  disks: [{ ide: [], scsi: [{ scsi0: [{ disk: [{ storage: "san", size: "32G" }], passthrough: [] }], scsi1: [] }] }],
  network: [{ id: 0, bridge: "vmbr0", macaddr: "bc:24:11:00:01:04" }],
  smbios: [{ uuid: UUID, serial: "" }],
});
