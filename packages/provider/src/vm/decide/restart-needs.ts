import { parseProperties, type VmConfig } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import type { BlockName } from "../model/blocks.js";
import { bootDevices } from "../model/live.js";

/** Changes to these reach neither the guest nor Proxmox's pending list. */
export const INERT: readonly BlockName[] = [
  "name",
  "description",
  "tags",
  "on_boot",
  "protection",
  "startup",
  "hook_script_file_id",
  "vmstatestorage",
  "migrate_downtime",
  "migrate_speed",
];

/** Changes to these seldom need a restart. */
export const PLUGGABLE: readonly BlockName[] = ["cdrom", "disk", "network_device", "initialization"];

const AT_ONCE =
  /^(name|description|tags|onboot|protection|startup|shares|hookscript|cpulimit|cpuunits|vmstatestorage|migrate_.*|unused\d+|ci.*|ipconfig\d+|sshkeys|nameserver|searchdomain)$/;
const COLD_DISK_OPTIONS = ["aio", "cache", "discard", "iothread", "product", "queues", "ro", "ssd", "vendor"];

/**
 * Whether a running VM is likely to keep a change pending. This serves only the plan's warning: after the apply,
 * Proxmox's own list decides.
 */
export function isLikelyPending(key: string, after: string | undefined, running: VmConfig): boolean {
  const before = running[key];
  if (before === after || AT_ONCE.test(key)) return false;
  const features = running.hotplug === undefined || running.hotplug === "1" ? "network,disk,usb" : running.hotplug;
  const [was, is] = [parseProperties(key, before), parseProperties(key, after)];
  const differing = [...was.keys(), ...is.keys()].filter((name) => was.get(name) !== is.get(name));
  const isEdit = before !== undefined && after !== undefined;

  switch (key.replace(/\d+$/, "")) {
    case "net":
      return (
        !features.includes("network") &&
        (!isEdit || differing.some((name) => /^(model|macaddr|queues|mtu)$/.test(name)))
      );
    case "ide":
    case "sata":
    case "scsi":
    case "virtio": {
      const [old, next] = [parseDrive(key, before), parseDrive(key, after)];
      if (old !== undefined && next !== undefined && old.kind !== "disk" && next.kind !== "disk") return false;
      if (isEdit && old?.file === next?.file) return differing.some((name) => COLD_DISK_OPTIONS.includes(name));
      // Proxmox plugs in no CD-ROM drive without an image.
      if (next?.kind === "cdrom" && next.storage === undefined) return true;
      // Proxmox unplugs no disk that the VM may boot from.
      if (old?.kind === "disk" && [running.bootdisk, ...bootDevices(running)].includes(key)) return true;
      return !features.includes("disk") || /^(ide|sata)/.test(key) || (isEdit && old?.kind !== next?.kind);
    }
    case "usb":
      return !features.includes("usb") || !/^(l26|win(8|1\d))$/.test(running.ostype ?? "");
    case "tablet":
      return !features.includes("usb");
    case "memory":
      return !features.includes("memory");
    case "vcpus":
      return !features.includes("cpu");
    case "balloon":
      return (before === "0") !== (after === "0");
    case "hotplug":
      return /cpu|memory/.test(`${before} ${after}`);
    case "agent":
      return !isEdit || differing.some((name) => name !== "fstrim_cloned_disks");
    default:
      return true;
  }
}
