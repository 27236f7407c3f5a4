resource "proxmox_cloud_init_iso" "web" {
  node_name    = "pve"
  datastore_id = "local"

  user_data = <<-EOT
    #cloud-config
    hostname: web
    packages: [nginx]
  EOT

  lifecycle {
    create_before_destroy = true
  }
}
