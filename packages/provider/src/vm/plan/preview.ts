import { createDiagnostics, isDefined, isUnknown, isWhollyKnown, type Diagnostics } from "@terramox/attribute";
import { parseDrive } from "@terramox/vm-subblocks";
import { distinct } from "../decide/findings.js";
import { noteAttempt, noteEnd, PHASES } from "../decide/phases.js";
import { createProgress, type Change, type Step, type WriteStep } from "../decide/step.js";
import { BLOCK_NAMES } from "../model/blocks.js";
import { applied, bootDevices, type LiveVm } from "../model/live.js";
import type { Arrears } from "../model/private.js";
import type { VmPlan } from "../model/schema.js";
import { INERT, isLikelyPending, PLUGGABLE } from "./restart.js";

/** Walks the phases of a change without acting, and reports what they would refuse and what a user should know. */
export function preview(asked: Change, start: LiveVm, arrears: Partial<Arrears>, diagnostics: Diagnostics): void {
  const change = { ...asked, plan: permitting(asked.plan) };
  const found = createDiagnostics();
  warnOfUnknownRemovals(change, found);
  for (const volume of change.plan.delete_removed_disks === true ? (arrears.doomed ?? []) : []) {
    const detail =
      "Its disk was removed earlier, with delete_removed_disks set. It is freed as soon as it is detached.";
    found.warning(`The data in ${volume} of ${change.subject} will be deleted`, detail, ["delete_removed_disks"]);
  }
  const progress = createProgress(arrears);
  let vm = start;
  let restarts = false;
  for (const phase of PHASES) {
    for (const step of phase({ ...change, vm, progress, diagnostics: found })) {
      describe(step, change, vm, found);
      restarts ||= step.kind === "shut-down";
      noteAttempt(progress, step, vm);
      vm = imagine(step, vm);
    }
    noteEnd(progress, phase);
    if (found.hasErrors) break;
  }

  if (!restarts && start.isRunning) warnOfUnknownRestart(change, found);
  const waiting = vm.changes.filter(({ key }) => vm.config[key] !== start.config[key]).map(({ key }) => key);
  if (vm.isRunning && waiting.length > 0 && !found.hasErrors) {
    const detail = `Proxmox will probably keep the change to ${waiting.join(", ")} pending until the VM restarts. Set reboot_after_update = true in this same change to have the provider restart it.`;
    found.warning(`${change.subject} will need a restart`, detail);
  }
  // What stands in the way may be among the deletions. The plan is made again once they are known.
  const isFinal = isWhollyKnown(change.plan.delete ?? null);
  for (const { severity, summary, detail, path } of distinct(found))
    if (isFinal || severity === "warning") diagnostics[severity](summary, detail, path);
}

/** A permission that is not known yet counts as given: the plan must not refuse its use, and must warn of it. */
function permitting(plan: VmPlan): VmPlan {
  return {
    ...plan,
    ...(isUnknown(plan.delete_removed_disks) && { delete_removed_disks: true }),
    ...(isUnknown(plan.reboot_after_update) && { reboot_after_update: true }),
    ...(isUnknown(plan.protection) && { protection: false }),
    ...(isUnknown(plan.power_state) && plan.reboot_after_update !== true && { power_state: "stopped" }),
  };
}

function warnOfUnknownRemovals({ plan, state, ownership, subject }: Change, diagnostics: Diagnostics): void {
  const isOpen =
    ownership === "full"
      ? [plan.disk, plan.efi_disk, plan.tpm_state].some(isUnknown)
      : !isWhollyKnown(plan.delete ?? null);
  if (state === null || plan.delete_removed_disks !== true || !isOpen) return;
  const detail = "Which disks stay is not known until the apply, and delete_removed_disks frees those that do not.";
  diagnostics.warning(`Data of ${subject} may be deleted`, detail, ["delete_removed_disks"]);
}

function warnOfUnknownRestart({ plan, subject }: Change, diagnostics: Diagnostics): void {
  const open = BLOCK_NAMES.filter((name) => ![...INERT, ...PLUGGABLE].includes(name) && !isWhollyKnown(plan[name]));
  if (plan.reboot_after_update !== true || open.length === 0) return;
  diagnostics.warning(
    `${subject} may be restarted`,
    `reboot_after_update is set, and ${open.join(", ")} is not known until the apply.`,
  );
}

/** The VM as it will probably be after a step. */
function imagine(step: Step, vm: LiveVm): LiveVm {
  if (step.kind === "shut-down") return { ...vm, isRunning: false, current: vm.config, changes: [] };
  if (step.kind === "migrate") return { ...vm, node: step.node };
  if (step.kind !== "write") return vm;
  const config = applied(vm.config, step.body);
  const keys = [...step.body.values.keys(), ...step.body.deletes];
  const changes = [
    ...vm.changes.filter(({ key }) => !keys.includes(key)),
    ...keys
      .filter((key) => vm.isRunning && isLikelyPending(key, config[key], vm.current))
      .map((key) => ({ key, current: vm.current[key], pending: config[key] })),
  ];
  const inEffect = Object.entries(config).filter(([key]) => !changes.some((change) => change.key === key));
  const held = changes.flatMap(({ key, current }) => (current === undefined ? [] : [[key, current] as const]));
  return { ...vm, config, changes, current: Object.fromEntries([...inEffect, ...held]) };
}

function describe(step: Step, change: Change, vm: LiveVm, diagnostics: Diagnostics): void {
  const { subject } = change;
  if (step.kind === "write" && step.purpose !== "free") describeDisks(step, change, vm, diagnostics);
  if (step.kind === "shut-down" && step.forRestart) {
    const keys = vm.changes.map(({ key }) => key).join(", ") || "tpmstate0";
    const detail = `reboot_after_update is set, and the change to ${keys} probably needs a restart. There is none if Proxmox has nothing pending.`;
    diagnostics.warning(`${subject} will be restarted`, detail);
  }
}

function describeDisks(step: WriteStep, { plan, state, subject }: Change, vm: LiveVm, diagnostics: Diagnostics): void {
  for (const slot of [...step.body.deletes, ...step.body.values.keys()]) {
    // A disk whose removal an earlier apply left pending is still there to be displaced.
    const isLingering = step.body.values.has(slot) && state?.pending_changes?.includes(slot);
    const drive = parseDrive(slot, vm.config[slot] ?? (isLingering ? vm.current[slot] : undefined));
    if (drive?.kind !== "disk" || parseDrive(slot, step.body.values.get(slot))?.file === drive.file) continue;
    const path = step.origins.get(slot);
    const disks = Object.entries(isDefined(plan.disk) ? plan.disk : {});
    const [heir] = disks.find(([, disk]) => isDefined(disk) && disk.existing_volume === drive.file) ?? [];

    if (step.dooms.has(slot)) {
      diagnostics.warning(
        `The data on ${slot} of ${subject} will be deleted`,
        `delete_removed_disks is set, so ${drive.file} is freed once it is detached, unless a snapshot has it.`,
        path,
      );
    } else if (heir === undefined) {
      const detail =
        drive.ownerId === vm.id
          ? `${drive.file} is kept with its data, and listed in unused_disks until the VM is destroyed or replaced. To free a removed disk instead, set delete_removed_disks = true.`
          : `${drive.file} does not belong to this VM, and is kept with its data.`;
      diagnostics.warning(`${slot} of ${subject} will be detached`, detail, path);
    } else if (!isDefined(plan.boot_order) && bootDevices(vm.config).includes(slot)) {
      const detail = `Proxmox takes ${slot} out of the boot order, and does not put ${heir} in. Set boot_order.`;
      diagnostics.warning(`${subject} will not boot from ${heir}`, detail, path);
    }
  }
}
