data "proxmox_vm" "db" {
  name = "db"
}

output "db_addresses" {
  value = data.proxmox_vm.db.ipv4_addresses["net0"]
}
