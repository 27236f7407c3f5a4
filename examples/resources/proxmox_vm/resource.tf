resource "proxmox_vm" "web" {
  node_name = "pve"
  name      = "web"

  cpu              = { cores = 2, type = "host" }
  memory           = { size = 2048 }
  operating_system = { type = "l26" }
  scsi_hardware    = "virtio-scsi-single"
  serial_device    = { serial0 = { device = "socket" } }
  network_device   = { net0 = { bridge = "vmbr0", vlan_id = 20 } }

  disk = {
    scsi0 = { datastore_id = "local-lvm", size = 32, import_from = "local:import/debian.qcow2" }
  }

  initialization = {
    datastore_id = "local-lvm"
    ip_config    = { net0 = { ipv4 = { address = "dhcp" } } }
    user_account = { username = "debian" }
  }
}
