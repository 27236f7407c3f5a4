terraform import proxmox_vm.web 104
terraform import proxmox_vm.web pve/104
