import { isWhollyKnown } from "@terramox/attribute";
import type { Situation } from "../decide/step.js";
import { BLOCK_NAMES } from "../model/blocks.js";
import type { LiveVm } from "../model/live.js";
import { INERT, PLUGGABLE } from "../decide/restart-needs.js";

export function warnOfRestart({ vm, subject, diagnostics }: Situation): void {
  // With nothing pending, only a move of the TPM's state stops a VM.
  const keys = vm.changes.map(({ key }) => key).join(", ") || "tpmstate0";
  const detail = `reboot_after_update is set, and the change to ${keys} probably needs a restart. There is none if Proxmox has nothing pending.`;
  diagnostics.warning(`${subject} will be restarted`, detail);
}

/** For a VM that has run throughout the walk: what will be left pending, or may turn out to need a restart. */
export function warnOfWaiting(start: LiveVm, { plan, vm, subject, diagnostics }: Situation): void {
  if (!vm.isRunning) return;
  const open = BLOCK_NAMES.filter((name) => ![...INERT, ...PLUGGABLE].includes(name) && !isWhollyKnown(plan[name]));
  if (plan.reboot_after_update === true && open.length > 0) {
    diagnostics.warning(
      `${subject} may be restarted`,
      `reboot_after_update is set, and ${open.join(", ")} is not known until the apply.`,
    );
  }
  const waiting = vm.changes.filter(({ key }) => vm.config[key] !== start.config[key]).map(({ key }) => key);
  if (waiting.length === 0) return;
  const detail = `Proxmox will probably keep the change to ${waiting.join(", ")} pending until the VM restarts. Set reboot_after_update = true in this same change to have the provider restart it.`;
  diagnostics.warning(`${subject} will need a restart`, detail);
}
