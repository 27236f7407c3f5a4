import type { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import { drivesOf, type LiveVm } from "../model/live.js";
import { lingeringSlot } from "./cloud-init-drive.js";

export const RESTART_FIRST = 'Set reboot_after_update = true or power_state = "stopped", or stop the VM by hand.';

/** A drive that cannot reach `slot` while the running guest still has `what` in `holder`. */
export interface Blocked {
  readonly slot: string;
  readonly holder: string;
  readonly what: string;
}

/** The drives of a request that have to wait for a restart. */
export function blockedDrives(vm: LiveVm, body: ConfigBody): Blocked[] {
  if (!vm.isRunning) return [];
  return drivesOf(Object.fromEntries(body.values)).flatMap(([slot, { kind, file }]) => {
    if (kind === "cloud-init") {
      const holder = lingeringSlot(vm);
      return holder === undefined || holder === slot ? [] : [{ slot, holder, what: "The cloud-init drive" }];
    }
    // Proxmox would hot-plug the volume while the guest still has it in its old slot.
    const held = vm.changes.find(({ key, current }) => key !== slot && parseDrive(key, current)?.file === file);
    return held && kind === "disk" && /^(scsi|virtio)/.test(slot) ? [{ slot, holder: held.key, what: file }] : [];
  });
}

/**
 * The slots that a request gives up while a swap of volumes is pending in them. Proxmox would forget the volume that
 * waits.
 */
export function unfinishedSwaps({ changes }: LiveVm, body: ConfigBody): string[] {
  return changes.flatMap(({ key, current, pending }) => {
    const [old, waiting] = [parseDrive(key, current), parseDrive(key, pending)];
    if (old === undefined || waiting?.kind !== "disk" || old.file === waiting.file) return [];
    const next = parseDrive(key, body.values.get(key));
    return body.deletes.has(key) || (next !== undefined && next.file !== waiting.file) ? key : [];
  });
}
