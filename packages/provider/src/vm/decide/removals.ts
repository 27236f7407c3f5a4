import { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import { drivesOf, isOn } from "../model/live.js";
import { blockedDrives, unfinishedSwaps } from "./blocked.js";
import { updateBody } from "./body.js";
import { migrationTarget } from "./placement.js";
import { write, type Situation, type Step } from "./step.js";

const RESTART_FIRST = "Restart or stop the VM and apply again, or set reboot_after_update = true.";

/**
 * The deletions that cannot share a request with the rest. `force` frees every volume that its request deletes, even
 * one that the same request attaches elsewhere, so freeing is always a request of its own.
 */
export function removals(situation: Situation): Step[] {
  const { plan, vm, ownership, subject, diagnostics } = situation;
  const { body, origins } = updateBody(situation);
  const [free, remove] = [new ConfigBody(), new ConfigBody()];
  const incoming = drivesOf(Object.fromEntries(body.values));
  const isWantedElsewhere = (file: string, slot: string): boolean =>
    incoming.some(([other, drive]) => other !== slot && drive.file === file);
  const isMigrating = migrationTarget(situation) !== undefined;

  for (const slot of unfinishedSwaps(vm, body)) {
    const detail = `An earlier change of its volume still waits for a restart. ${RESTART_FIRST}`;
    diagnostics.error(`${slot} of ${subject} cannot be given up yet`, detail, origins.get(slot));
  }

  for (const [slot, drive] of drivesOf(vm.config)) {
    const next = parseDrive(slot, body.values.get(slot));
    const isDeleted = body.deletes.has(slot);
    const isHandedOver = next !== undefined && next.kind !== drive.kind;
    const isReslotted =
      (isDeleted || (next !== undefined && next.file !== drive.file)) &&
      (drive.kind === "disk"
        ? isWantedElsewhere(drive.file, slot)
        : drive.kind === "cloud-init" && incoming.some(([, { kind }]) => kind === "cloud-init"));
    const isGivenUp = isDeleted || (isHandedOver && ownership === "full");

    if (isReslotted) remove.appendDelete(slot);
    else if (isGivenUp && drive.kind === "disk" && drive.ownerId === vm.id && plan.delete_removed_disks === true)
      free.appendDelete(slot);
    else if (isHandedOver) remove.appendDelete(slot);
    // A local ISO would keep the VM from leaving its node.
    else if (isMigrating && next?.kind === "cdrom" && next.file !== drive.file && drive.file !== "none") {
      remove.set(slot, vm.config[slot]?.replace(drive.file, "none") ?? "none,media=cdrom");
    }

    if ((isDeleted || isHandedOver || isReslotted) && isOn(vm.config, "protection")) {
      const detail = "Proxmox removes no drive from a protected VM. Set protection = false in the same change.";
      diagnostics.error(`${slot} of ${subject} cannot be removed`, detail, origins.get(slot));
    }
  }

  // A deletion that waits for a restart may be a forced one. Sent again without force, it spares the volume.
  for (const { key, current, pending } of vm.changes) {
    const drive = parseDrive(key, current);
    if (pending === undefined && drive?.kind === "disk" && isWantedElsewhere(drive.file, key)) remove.appendDelete(key);
  }
  for (const key of body.deletes) {
    // Proxmox holds a new memory size against the old balloon, even in the request that deletes it.
    const isInTheWay = isMigrating || (key === "balloon" && body.values.has("memory"));
    if (isInTheWay && !free.deletes.has(key)) remove.appendDelete(key);
  }
  return [...write("free", free, origins), ...write("remove", remove, origins)];
}

/** The main request. */
export function configure(situation: Situation): Step[] {
  const { vm, subject, diagnostics } = situation;
  const { body, origins } = updateBody(situation);
  for (const { slot, holder, what } of blockedDrives(vm, body)) {
    const detail = `${what} stays in ${holder} until the VM restarts. ${RESTART_FIRST}`;
    diagnostics.error(`${slot} of ${subject} cannot be attached yet`, detail, origins.get(slot));
  }
  return write("configure", body, origins);
}
