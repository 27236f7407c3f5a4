import type { Cluster } from "../../cluster/cluster.js";
import type { GuestProcess, GuestSystem } from "../../cluster/guest.js";
import { bootOrderOf } from "../config/boot.js";
import type { Values } from "../config/values.js";
import { drivesOf } from "../drives/drive.js";
import type { Vm } from "../vm.js";

const nothing: GuestSystem = { acpi: false, agent: false, bootTime: Infinity };
const linux: GuestSystem = { acpi: true, agent: true, bootTime: 5000 };

/** What runs in a VM that starts. Unless a test says otherwise, only an image called `linux.iso` boots. */
export function systemFor({ cluster, vmid }: Vm, values: Values): GuestSystem {
  const chosen = cluster.behaviours.system(vmid);
  if (chosen) return chosen;
  const order = bootOrderOf(values.boot);
  const bootable = drivesOf(values).filter(([key]) => order.length === 0 || order.includes(key));
  return bootable.some(([, { file }]) => file.endsWith("/linux.iso")) ? linux : nothing;
}

/** Whether the VM's operating system has booted and is not paused. */
export function guestIsUp({ clock }: Cluster, process: GuestProcess | undefined): boolean {
  return process?.state === "running" && clock.now() >= process.startedAt + process.system.bootTime;
}
