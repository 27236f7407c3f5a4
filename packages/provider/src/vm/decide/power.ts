import { deepEqual } from "@terramox/attribute";
import { isDriveKey } from "@terramox/vm-subblocks";
import { isOn } from "../model/live.js";
import { blockedDrives, unfinishedSwaps } from "./blocked.js";
import { updateBody } from "./body.js";
import type { Change, Situation, Step } from "./step.js";
import { isAttached, tpmMove, volumeSteps } from "./volumes.js";

const RESTART: Step = { kind: "shut-down", forRestart: true };

const OF_THE_NODE = /^(hostpci|usb|serial|parallel|virtiofs)\d|^(ivshmem|amd-sev|intel-tdx)$/;

export function mustStop({ plan, state }: Pick<Change, "plan" | "state">): boolean {
  return plan.power_state === "stopped" && state?.power_state !== "stopped";
}

/** Comes first, so that nothing is left pending. */
export function powerOff(situation: Situation): Step[] {
  return situation.vm.isRunning && mustStop(situation) ? [{ kind: "shut-down", forRestart: false }] : [];
}

/** The one restart allowed begins even before the removals, if they cannot be made over what is pending. */
export function restartForRemovals(situation: Situation): Step[] {
  const { plan, vm } = situation;
  if (!vm.isRunning || plan.reboot_after_update !== true) return [];
  return unfinishedSwaps(vm, updateBody(situation).body).length > 0 ? [RESTART] : [];
}

/** The one restart allowed begins here if the running guest would block the migration, a slot or a move. */
export function earlyRestart(situation: Situation): Step[] {
  const { plan, vm, progress } = situation;
  if (!vm.isRunning || plan.reboot_after_update !== true) return [];
  const isStuck = vm.changes.some(
    ({ key, pending }) =>
      pending === undefined && progress.removed.has(key) && (isDriveKey(key) || OF_THE_NODE.test(key)),
  );
  const isBlocked = blockedDrives(vm, updateBody(situation).body).length > 0 || tpmMove(situation) !== undefined;
  return isStuck || isBlocked ? [RESTART] : [];
}

/** Due after a write, and for a volume that can be moved or grown only once it has reached its slot. */
export function restart(situation: Situation): Step[] {
  const { plan, state, vm, progress } = situation;
  if (!vm.isRunning || plan.reboot_after_update !== true || vm.changes.length === 0) return [];
  // Proxmox edits the boot order by itself as devices come and go, and that is no reason to restart.
  const isIncidental =
    vm.changes.every(({ key }) => key === "boot") &&
    (plan.boot_order === null || deepEqual(plan.boot_order, state?.boot_order));
  if (isIncidental) return [];
  const isDue =
    progress.debts.has("restart") || volumeSteps(situation).some(({ slot }) => !isAttached(situation, slot));
  return isDue ? [RESTART] : [];
}

export function powerOn({ plan, state, vm, progress }: Situation): Step[] {
  if (plan.power_state === "stopped" || isOn(vm.config, "template")) return [];
  const isAsked = state === null || (plan.power_state === "running" && state.power_state !== "running");
  // A shutdown whose answer was lost may have come after the last look at the status. A second start does no harm.
  return (isAsked && !vm.isRunning) || progress.debts.has("start") ? [{ kind: "start" }] : [];
}
