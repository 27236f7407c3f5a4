import { isDefined, isUnknown, isWhollyKnown, type Diagnostics } from "@terramox/attribute";
import { isDriveKey, parseDrive } from "@terramox/vm-subblocks";
import type { Situation, WriteStep } from "../decide/step.js";
import type { Detached } from "../model/detached.js";
import { bootDevices, drivesOf, isOn, lingering } from "../model/live.js";
import type { VmPlan, VmState } from "../model/schema.js";
import { namedVolumes, volumesOf } from "../model/wanted.js";

/** Says what becomes of each volume that a write takes out of its slot, or puts back. */
export function warnOfDisks(step: WriteStep, { plan, state, vm, progress, subject, diagnostics }: Situation): void {
  for (const slot of [...step.body.deletes, ...step.body.values.keys()]) {
    const path = step.origins.get(slot);
    const next = parseDrive(slot, step.body.values.get(slot));
    if (step.purpose === "revive" && next !== undefined) {
      const detail = `Its removal is still pending, so it keeps ${next.file} with its data: nothing is imported or enrolled. For a new volume, restart the VM first.`;
      diagnostics.warning(`${slot} of ${subject} gets its old volume back`, detail, path);
    }

    // A disk whose removal an earlier apply left pending is still there to be displaced.
    const isLingering = next !== undefined && state?.pending_changes?.includes(slot);
    const drive = parseDrive(slot, vm.config[slot] ?? (isLingering ? vm.current[slot] : undefined));
    if (drive?.kind !== "disk" || next?.file === drive.file || progress.doomed.has(drive.file)) continue;
    if (
      drivesOf(vm.config).some(
        ([other, { file }]) => other !== slot && file === drive.file && !step.body.deletes.has(other),
      )
    )
      continue;
    const disks = Object.entries(isDefined(plan.disk) ? plan.disk : {});
    const [heir] = disks.find(([, disk]) => isDefined(disk) && disk.existing_volume === drive.file) ?? [];

    // A clone is previewed on its source, whose own volumes stay as they are.
    const name = state === null ? `The copy of ${drive.file}` : drive.file;
    if (step.dooms.has(slot)) {
      const detail = `${name} is freed once it is detached, unless a snapshot or another VM has it, since delete_removed_disks is set.`;
      diagnostics.warning(`The data on ${slot} of ${subject} will be deleted`, detail, path);
    } else if (heir === undefined) {
      const detail =
        drive.ownerId === vm.id
          ? `${name} is kept with its data, and listed in unused_disks until the VM is destroyed or replaced. To free a removed disk instead, set delete_removed_disks = true.`
          : `${drive.file} does not belong to this VM, and is kept with its data.`;
      diagnostics.warning(`${slot} of ${subject} will be detached`, detail, path);
    } else if (!isDefined(plan.boot_order) && bootDevices(vm.config).includes(slot)) {
      const detail = `Proxmox takes ${slot} out of the boot order, and does not put ${heir} in. Set boot_order.`;
      diagnostics.warning(`${subject} will not boot from ${heir}`, detail, path);
    }
  }
}

/** For the volumes that earlier applies could not free, once the walk has shown which stay without a slot. */
export function warnOfDoomed(doomed: readonly string[], { plan, vm, subject, diagnostics }: Situation): void {
  if (plan.delete_removed_disks !== true || isOn(vm.config, "protection")) return;
  for (const volume of doomed) {
    if (drivesOf(vm.config).some(([, { file }]) => file === volume)) continue;
    const detail =
      "Its disk was removed earlier, and it is freed as soon as it is detached. To keep it, set delete_removed_disks = false, or name its slot again.";
    diagnostics.warning(`The data in ${volume} of ${subject} will be deleted`, detail, ["delete_removed_disks"]);
  }
}

/** What may happen to data, where the plan cannot tell yet. */
export function warnOfUnknownDisks({ plan, state, vm, ownership, subject, diagnostics }: Situation): void {
  if (state === null) return;
  for (const [slot, line] of lingering(vm)) {
    const drive = parseDrive(slot, line);
    if (drive?.kind !== "disk" || isWhollyKnown(isDefined(plan.disk) ? (plan.disk[slot] ?? null) : plan.disk)) continue;
    const detail = `Its removal is still pending. It keeps ${drive.file} only if its size and storage turn out the same.`;
    diagnostics.warning(`${slot} of ${subject} may get a new, empty volume`, detail, ["disk"]);
  }
  const isOpen =
    ownership === "full"
      ? [plan.disk, plan.efi_disk, plan.tpm_state].some(isUnknown)
      : !isWhollyKnown(plan.delete ?? null);
  if (plan.delete_removed_disks !== true || !isOpen) return;
  const detail = "Which disks stay is not known until the apply, and delete_removed_disks frees those that do not.";
  diagnostics.warning(`Data of ${subject} may be deleted`, detail, ["delete_removed_disks"]);
}

/** A slot that someone has emptied looks like a new one, and the plan would fill it without a word. */
export function warnOfDetached(plan: VmPlan, prior: VmState, detached: Detached, diagnostics: Diagnostics): void {
  for (const [slot, { existing_volume }] of volumesOf(plan)) {
    const former = detached[slot];
    // While its removal is pending, the volume is put back.
    if (former === undefined || !prior.unused_disks?.includes(former)) continue;
    if (existing_volume !== null || namedVolumes(plan).includes(former)) continue;
    const detail = `${former} was detached from it outside Terraform, and is in unused_disks. To have that data back in ${slot}, name the volume in existing_volume.`;
    diagnostics.warning(`${slot} of VM ${prior.id} gets a new volume, without its data`, detail);
  }
}

/** Destroying a VM frees more than the disks that its state shows. */
export function warnOfDestroy(prior: VmState, diagnostics: Diagnostics): void {
  const { id, unused_disks, pending_changes, disk, cdrom, initialization } = prior;
  const isInState = (key: string): boolean => key in { ...disk, ...cdrom } || key === initialization?.interface;
  // Of a clone's slots, only those in `delete` are given up. The others that the state lacks are inherited.
  const isGivenUp = (key: string): boolean => prior.delete === undefined || (prior.delete?.includes(key) ?? false);
  const leaving = (pending_changes ?? []).filter((key) => isDriveKey(key) && !isInState(key) && isGivenUp(key));
  const volumes = [...(unused_disks ?? []), ...leaving.map((slot) => `any removed disk that is still in ${slot}`)];
  if (volumes.length === 0) return;
  const detail = `That includes ${volumes.join(", ")}. To keep one, reassign it to another VM first.`;
  diagnostics.warning(`Destroying VM ${id} frees its unused disks too`, detail);
}
