# Proxmox cannot unpack xz, so the provider does, on the way to each node.
resource "proxmox_file" "image" {
  for_each     = toset([for member in var.members : member.node])
  node_name    = each.key
  datastore_id = var.file_datastore_id
  content_type = "import"
  source       = var.image_url
  file_name    = "talos.raw"
}

resource "proxmox_vm" "member" {
  for_each  = var.members
  node_name = each.value.node
  name      = each.key
  tags      = ["talos"]
  on_boot   = true

  cpu              = { cores = 2, type = "x86-64-v2-AES" }
  memory           = { size = 4096, balloon = 0 }
  operating_system = { type = "l26" }
  scsi_hardware    = "virtio-scsi-pci"
  network_device   = { net0 = { bridge = var.bridge } }
  boot_order       = ["scsi0"]

  disk = merge(
    {
      scsi0 = {
        datastore_id = var.datastore_id
        import_from  = proxmox_file.image[each.value.node].id
        size         = var.system_disk_size
        discard      = "on"
      }
    },
    { for name, volume in var.data_volumes : "virtio0" => { existing_volume = volume } if name == each.key },
  )

  initialization = {
    datastore_id = var.datastore_id
    ip_config    = { net0 = { ipv4 = { address = each.value.address, gateway = var.gateway } } }
  }
}
