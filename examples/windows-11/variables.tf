variable "installer_url" {
  description = "The Windows 11 installation ISO."
  type        = string
}

variable "drivers_url" {
  description = "The ISO with the VirtIO drivers for Windows."
  type        = string
  default     = "https://fedorapeople.org/groups/virt/virtio-win/direct-downloads/stable-virtio/virtio-win.iso"
}

variable "node_name" {
  description = "The node that runs the VM."
  type        = string
  default     = "pve"
}

variable "file_datastore_id" {
  description = "A storage that allows the content type iso."
  type        = string
  default     = "local"
}

variable "datastore_id" {
  description = "The storage for the disks."
  type        = string
  default     = "local-lvm"
}

variable "bridge" {
  description = "The bridge to join."
  type        = string
  default     = "vmbr0"
}

variable "installed" {
  description = "Set this once Windows is installed, to eject both ISOs."
  type        = bool
  default     = false
}
