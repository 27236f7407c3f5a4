# terraform apply -invoke=action.proxmox_vm_migrate.evacuate
action "proxmox_vm_migrate" "evacuate" {
  config {
    vm_id     = 104
    node_name = "pve2"
  }
}
