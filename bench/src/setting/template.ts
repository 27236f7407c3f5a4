import type { Files } from "@terramox/acctest";
import type { Simulator } from "@terramox/pve-simulator";

const TEMPLATE_ID = 9000;

/** Puts a cloud-init template on the cluster. Gives a configuration that clones it, and sets up and starts each clone. */
export function clonesOfTemplate(sim: Simulator, count: number): Files {
  sim.seed.vm(TEMPLATE_ID, {
    name: "template",
    template: 1,
    ostype: "l26",
    boot: "order=scsi0",
    scsi0: `local-lvm:base-${TEMPLATE_ID}-disk-0,size=1G`,
    ide2: `local-lvm:vm-${TEMPLATE_ID}-cloudinit,media=cdrom`,
    net0: "virtio=BC:24:11:00:90:00,bridge=vmbr0",
    smbios1: "uuid=0b5e7a52-6c0e-4f0b-9d53-3f6a1c2d9000",
  });
  const clone = {
    count,
    node_name: "pve",
    name: "clone-${count.index}",
    clone: { source_vm_id: TEMPLATE_ID },
    power_state: "running",
    cpu: { cores: 2 },
    memory: { size: 2048 },
    initialization: { ip_config: { net0: { ipv4: { address: "10.0.1.${count.index + 1}/16" } } } },
  };
  return { "main.tf.json": JSON.stringify({ resource: { proxmox_cloned_vm: { clones: clone } } }) };
}
