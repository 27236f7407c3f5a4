list "proxmox_vm" "web" {
  provider = proxmox

  config {
    tags = ["web"]
  }
}
