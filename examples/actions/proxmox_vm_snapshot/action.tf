# terraform apply -invoke=action.proxmox_vm_snapshot.before_upgrade
action "proxmox_vm_snapshot" "before_upgrade" {
  config {
    vm_id       = 104
    description = "Before the upgrade"
  }
}
