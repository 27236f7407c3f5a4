terraform {
  required_providers {
    proxmox = {
      source = "terraform.local/terramox/proxmox"
    }
  }
}

# The token comes from PROXMOX_VE_API_TOKEN.
provider "proxmox" {
  endpoint = "https://pve.example.com:8006"
}
