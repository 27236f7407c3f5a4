resource "proxmox_cloned_vm" "app" {
  node_name = "pve2"
  name      = "app"
  clone     = { source_vm_name = "cloud-template", target_datastore = "local-lvm" }

  # The disk's other options, and the card's model and bridge, stay as the template has them.
  disk           = { scsi0 = { size = 64 } }
  network_device = { net0 = { vlan_id = 30 } }
  delete         = ["net1"]
}
