resource "proxmox_download_file" "iso" {
  for_each     = { windows-11 = var.installer_url, virtio-win = var.drivers_url }
  node_name    = var.node_name
  datastore_id = var.file_datastore_id
  content_type = "iso"
  url          = each.value
  file_name    = "${each.key}.iso"
}

resource "proxmox_vm" "windows" {
  node_name = var.node_name
  name      = "windows-11"

  operating_system = { type = "win11" }
  machine          = "q35"
  bios             = "ovmf"
  efi_disk         = { datastore_id = var.datastore_id, type = "4m", pre_enrolled_keys = true }
  tpm_state        = { datastore_id = var.datastore_id, version = "v2.0" }

  cpu            = { cores = 4, type = "x86-64-v3" }
  memory         = { size = 8192 }
  scsi_hardware  = "virtio-scsi-single"
  disk           = { scsi0 = { datastore_id = var.datastore_id, size = 80, discard = "on", iothread = true } }
  network_device = { net0 = { bridge = var.bridge } }
  boot_order     = ["scsi0", "ide2"]

  cdrom = {
    ide2 = { file_id = var.installed ? "none" : proxmox_download_file.iso["windows-11"].id }
    ide0 = { file_id = var.installed ? "none" : proxmox_download_file.iso["virtio-win"].id }
  }
}
