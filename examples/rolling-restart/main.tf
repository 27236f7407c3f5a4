# Restarts a group of VMs one at a time. The next one goes down only when the last one's guest is up again,
# and a failure leaves the rest running. Change the round to restart them:
#
#   terraform apply -var round=2

terraform {
  required_version = ">= 1.14"

  required_providers {
    proxmox = {
      source = "terraform.local/terramox/proxmox"
    }
  }
}

# The endpoint and the credentials come from PROXMOX_VE_ENDPOINT and PROXMOX_VE_API_TOKEN.
provider "proxmox" {}

variable "round" {
  description = "Any new value restarts the group. The first apply restarts nothing."
  type        = string
  default     = "1"
}

# Three VMs that run the guest agent. They need not be managed here.
data "proxmox_vm" "web" {
  for_each = toset(["web-1", "web-2", "web-3"])
  name     = each.key
}

action "proxmox_vm_power" "restart" {
  for_each = data.proxmox_vm.web

  config {
    vm_id     = each.value.id
    operation = "reboot"
    wait_for  = { ip = "ipv4" }
  }
}

resource "terraform_data" "rolling_restart" {
  input = var.round

  lifecycle {
    # Terraform runs the actions of one trigger in this order. It takes only a literal list here.
    action_trigger {
      events = [before_update]
      actions = [
        action.proxmox_vm_power.restart["web-1"],
        action.proxmox_vm_power.restart["web-2"],
        action.proxmox_vm_power.restart["web-3"],
      ]
    }
  }
}
