data "proxmox_datastores" "pve" {
  node_name = "pve"
}
