import { isDefined } from "@terramox/attribute";
import { ConfigBody, formatProperties, formatSize, parseProperties } from "@terramox/pve-client/config";
import { parseDiskSize, parseDrive } from "@terramox/vm-subblocks";
import { write, type Situation, type Step } from "./step.js";

/**
 * A line that was pending while its volume grew comes into effect with the old size, and a resize to the size that the
 * volume has already leaves it so. Proxmox measures the volume when the line is written again.
 */
export function staleSizes({ plan, state, vm }: Situation): Step[] {
  const body = new ConfigBody();
  for (const [slot, disk] of Object.entries(state !== null && isDefined(plan.disk) ? plan.disk : {})) {
    const wanted = isDefined(disk) && isDefined(disk.size) ? parseDiskSize(disk.size) : undefined;
    const listed = parseDrive(slot, vm.config[slot])?.bytes;
    if (wanted === undefined || listed === undefined || listed >= wanted) continue;
    if (vm.changes.some(({ key }) => key === slot)) continue;
    body.set(slot, formatProperties(slot, parseProperties(slot, vm.config[slot]).set("size", formatSize(wanted))));
  }
  return write("configure", body);
}
