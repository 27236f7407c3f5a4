resource "proxmox_vm" "workstation" {
  node_name = var.node_name
  name      = "workstation"

  operating_system = { type = "l26" }
  machine          = "q35"
  bios             = "ovmf"
  efi_disk         = { datastore_id = var.datastore_id, type = "4m" }

  cpu = { cores = 4, type = "host" }
  # A PCI device pins all of the VM's memory, so there is nothing to balloon.
  memory         = { size = 8192, balloon = 0 }
  scsi_hardware  = "virtio-scsi-single"
  disk           = { scsi0 = { datastore_id = var.datastore_id, size = 64 } }
  network_device = { net0 = { bridge = var.bridge } }

  hostpci = { hostpci0 = { mapping = var.gpu_mapping, pcie = true } }
  usb     = { for slot, mapping in var.usb_mappings : slot => { mapping = mapping } }
}
