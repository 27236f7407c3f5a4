# terraform apply -invoke=action.proxmox_vm_power.restart
action "proxmox_vm_power" "restart" {
  config {
    vm_id     = 104
    operation = "reboot"
    wait_for  = { ip = "ipv4" }
  }
}
