variable "node_name" {
  description = "The node that has the devices."
  type        = string
  default     = "pve"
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

variable "gpu_mapping" {
  description = "The PCI resource mapping of the graphics card."
  type        = string
  default     = "gpu"
}

variable "usb_mappings" {
  description = "USB resource mappings, by the slot that each takes."
  type        = map(string)
  default     = { usb0 = "stick" }
}
