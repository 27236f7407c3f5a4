import { isDefined } from "@terramox/attribute";
import { ConfigBody, formatProperties, parseProperties } from "@terramox/pve-client/config";
import { parseDrive, type VolumeStep } from "@terramox/vm-subblocks";
import { blockFollowUps } from "../model/blocks.js";
import { drivesOf, isOn, ownDisks } from "../model/live.js";
import { liveContext } from "./body.js";
import { checkNewSlots } from "./checks.js";
import { write, type Situation, type Step } from "./step.js";

/** Every resize and move that the VM's volumes still need. */
export function volumeSteps(situation: Situation): VolumeStep[] {
  return [...blockFollowUps(situation.plan, situation.state, liveContext(situation)), ...cloneMoves(situation)];
}

/** The volumes that get a new name once the config is written, by a move or by the VM's becoming a template. */
export function renamedVolumes(situation: Situation): string[] {
  const { plan, vm } = situation;
  if (plan.template === true && !isOn(vm.config, "template")) return ownDisks(vm);
  return volumeSteps(situation).flatMap(({ kind, slot }) => {
    const drive = parseDrive(slot, vm.config[slot]);
    return kind === "move" && drive?.kind === "disk" ? drive.file : [];
  });
}

/** Proxmox clones only to storages of the source's node, so a clone may still have to reach `target_datastore`. */
function cloneMoves({ plan, state, vm }: Situation): VolumeStep[] {
  const clone = state === null && isDefined(plan.clone) ? plan.clone : undefined;
  const storage = clone?.target_datastore;
  if (!isDefined(storage)) return [];
  const format = isDefined(clone?.target_format) ? clone.target_format : undefined;
  return drivesOf(vm.config).flatMap(([slot, drive]): VolumeStep[] => {
    const disk = isDefined(plan.disk) ? plan.disk[slot] : undefined;
    const block =
      drive.kind === "cloud-init"
        ? plan.initialization
        : ({ efidisk0: plan.efi_disk, tpmstate0: plan.tpm_state }[slot] ?? disk);
    const isPlaced =
      isDefined(block) &&
      (isDefined(block.datastore_id) || ("existing_volume" in block && block.existing_volume !== null));
    if (isPlaced || drive.kind === "cdrom" || drive.ownerId !== vm.id || drive.storage === storage) return [];
    const path = ["clone", "target_datastore"];
    return [
      {
        kind: "move",
        slot,
        storage,
        format: /^(tpm|efi)/.test(slot) || drive.kind !== "disk" ? undefined : format,
        path,
      },
    ];
  });
}

/**
 * Resizes and moves act on the line in effect. A pending line would keep the old size, or name the freed volume, so
 * it is taken back first and written again afterwards.
 */
export function volumes(situation: Situation): Step[] {
  const { vm, progress, subject, diagnostics } = situation;
  checkNewSlots(situation);
  const move = vm.isRunning ? tpmMove(situation) : undefined;
  if (move !== undefined) {
    const detail =
      'Proxmox moves it only while the VM is stopped. Set reboot_after_update = true, or power_state = "stopped".';
    diagnostics.error(`The TPM state of ${subject} cannot move while it runs`, detail, move.path);
  }
  const steps = volumeSteps(situation).filter(({ slot }) => isAttached(situation, slot));
  const toPark = new Set(steps.map(({ slot }) => slot).filter((slot) => vm.changes.some(({ key }) => key === slot)));

  const unpark = new ConfigBody();
  for (const [slot, line] of progress.parked) {
    if (vm.config[slot] === undefined) continue;
    const [parts, now] = [parseProperties(slot, line), parseProperties(slot, vm.config[slot])];
    for (const name of ["file", "size", "format"]) {
      const value = now.get(name);
      if (value === undefined) parts.delete(name);
      else parts.set(name, value);
    }
    unpark.set(slot, formatProperties(slot, parts));
  }
  return [...[...toPark].map((slot): Step => ({ kind: "park", slot })), ...steps, ...write("unpark", unpark)];
}

/** The move of the TPM's state, unless a migration may take care of it. */
export function tpmMove(situation: Situation): VolumeStep | undefined {
  if (situation.plan.current_node !== situation.state?.current_node) return undefined;
  return volumeSteps(situation).find(({ slot }) => slot === "tpmstate0" && isAttached(situation, slot));
}

/** False for a volume that waits for a restart to reach its slot. */
export function isAttached({ vm }: Situation, slot: string): boolean {
  return parseDrive(slot, vm.current[slot])?.file === parseDrive(slot, vm.config[slot])?.file;
}
