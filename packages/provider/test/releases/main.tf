# Applied by "npm run keep-state" for each release. It should use every resource, and as many blocks as it can.

resource "proxmox_cloud_init_iso" "seed" {
  node_name    = "pve"
  datastore_id = "local"
  user_data    = "#cloud-config\n"
}

resource "proxmox_download_file" "installer" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "iso"
  url          = "https://images.example.test/installer.iso"
}

resource "proxmox_file" "drivers" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "iso"
  file_name    = "drivers.iso"
  source       = "main.tf"
}

resource "proxmox_vm" "template" {
  id        = 9000
  node_name = "pve"
  name      = "template"
  template  = true

  disk           = { scsi0 = { datastore_id = "local-lvm", size = 4, import_from = "local:import/disk.qcow2" } }
  network_device = { net0 = { bridge = "vmbr0" } }
}

resource "proxmox_vm" "web" {
  id            = 100
  node_name     = "pve"
  name          = "web"
  description   = "Two\nlines"
  tags          = ["web", "Production"]
  pool_id       = "pool1"
  bios          = "ovmf"
  machine       = "q35"
  scsi_hardware = "virtio-scsi-single"
  boot_order    = ["scsi0", "net0"]
  on_boot       = true
  power_state   = "running"
  timeouts      = { create = "10m" }

  cpu              = { cores = 2, type = "x86-64-v2-AES", flags = ["+aes"] }
  memory           = { size = 2048, balloon = 1024 }
  numa             = { enabled = true }
  operating_system = { type = "l26" }
  vga              = { type = "virtio", memory = 32 }
  rng              = { source = "/dev/urandom" }
  agent            = { enabled = true, trim = true }
  watchdog         = { model = "i6300esb", action = "reset" }
  audio_device     = { device = "intel-hda" }
  startup          = { order = 2, up_delay = 30 }
  smbios           = { serial = "web-1" }
  serial_device    = { serial0 = { device = "socket" } }
  usb              = { usb0 = { mapping = "stick" } }
  efi_disk         = { datastore_id = "local-lvm", type = "4m" }
  tpm_state        = { datastore_id = "local-lvm", version = "v2.0" }
  cdrom            = { ide0 = { file_id = proxmox_download_file.installer.id } }

  disk = {
    scsi0 = { datastore_id = "local-lvm", size = 32, discard = "on", iothread = true }
    scsi1 = { datastore_id = "data", size = "512M", format = "qcow2", backup = false }
  }

  network_device = {
    net0 = { bridge = "vmbr0", vlan_id = 20, firewall = true }
  }

  initialization = {
    datastore_id = "local-lvm"
    dns          = { domain = "example.test", servers = ["10.0.0.1"] }
    ip_config    = { net0 = { ipv4 = { address = "10.0.0.5/24", gateway = "10.0.0.1" } } }
    user_account = { username = "debian", password = "not a secret" }
  }
}

resource "proxmox_cloned_vm" "worker" {
  id        = 101
  node_name = "pve"
  name      = "worker"
  clone     = { source_vm_id = proxmox_vm.template.id }
  delete    = ["net0"]

  memory = { size = 1024 }
  disk   = { scsi0 = { size = 8 } }
  cdrom  = { ide2 = { file_id = proxmox_cloud_init_iso.seed.id } }
}
