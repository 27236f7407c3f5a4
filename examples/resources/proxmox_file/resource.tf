resource "proxmox_file" "appliance" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  source       = "https://images.example.com/appliance.raw.xz"
}
