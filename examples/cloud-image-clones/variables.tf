variable "image_url" {
  description = "A cloud image in qcow2 format."
  type        = string
  default     = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-generic-amd64.qcow2"
}

variable "node_name" {
  description = "The node for the template and its clones."
  type        = string
  default     = "pve"
}

variable "file_datastore_id" {
  description = "A storage that allows the content types import and iso."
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

variable "pool_id" {
  description = "The pool that the VMs join, which a token can be limited to."
  type        = string
  default     = null
}

variable "addresses" {
  description = "The clones by name, each with its static address."
  type        = map(string)
  default     = { web-1 = "192.0.2.101/24", web-2 = "192.0.2.102/24", web-3 = "192.0.2.103/24" }
}

variable "gateway" {
  description = "Their default gateway, and their name server."
  type        = string
  default     = "192.0.2.1"
}

variable "ssh_keys" {
  description = "Public keys that may log in as the image's default user."
  type        = list(string)
  default     = []
}

variable "packages" {
  description = "What cloud-init installs, beside the guest agent."
  type        = list(string)
  default     = ["nginx"]
}
