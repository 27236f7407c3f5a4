terraform import proxmox_cloned_vm.app 104
terraform import proxmox_cloned_vm.app pve/104
