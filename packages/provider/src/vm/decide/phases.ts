import { parseDrive } from "@terramox/vm-subblocks";
import type { LiveVm } from "../model/live.js";
import { migration, pool } from "./placement.js";
import { cloudInit, earlyRestart, powerOff, powerOn, restart, restartForRemovals, template } from "./power.js";
import { configure, removals } from "./removals.js";
import { bootOrder, protect, unprotect } from "./settings.js";
import type { Phase, Progress, Step } from "./step.js";
import { volumes } from "./volumes.js";

/** Every change to a VM, in the order in which it is made. The plan's warnings and the apply both walk this list. */
export const PHASES: readonly Phase[] = [
  unprotect,
  powerOff,
  restartForRemovals,
  removals,
  earlyRestart,
  migration,
  // Before the options, which may stay pending; then again for what was attached or imported.
  volumes,
  configure,
  volumes,
  bootOrder,
  restart,
  volumes,
  cloudInit,
  template,
  powerOn,
  pool,
  protect,
];

const CLOUD_INIT_KEY = /^(ci|ipconfig|sshkeys|nameserver|searchdomain)/;

/** Notes what a step brings about. It is called before the attempt, since one that fails may still have acted. */
export function noteAttempt(progress: Progress, step: Step, vm: LiveVm): void {
  if (step.kind === "park") progress.parked.set(step.slot, vm.config[step.slot] ?? "");
  if (step.kind === "shut-down" && step.forRestart) progress.debts.add("start");
  if (step.kind === "move" && parseDrive(step.slot, vm.config[step.slot])?.kind === "cloud-init") {
    progress.debts.add("regenerate-cloud-init");
  }
  if (step.kind !== "write") return;
  if (step.purpose === "protect") {
    progress.mayBeProtected = true;
    return;
  }
  if (step.purpose === "unprotect") {
    progress.liftedProtection = true;
    return;
  }
  const { values, deletes } = step.body;
  for (const key of [...values.keys(), ...deletes]) {
    const drive = parseDrive(key, vm.config[key]);
    if (drive?.kind === "cloud-init") progress.cloudInitStorage = drive.storage;
    if (step.purpose === "remove") progress.removed.add(key);
    if (vm.isRunning) progress.debts.add("restart");
    if (vm.isRunning && CLOUD_INIT_KEY.test(key)) progress.debts.add("regenerate-cloud-init");
    // Proxmox edits the boot order that is in effect, and puts the result in place of a pending one.
    const isBootable = `${vm.config.boot} ${vm.current.boot}`.includes(key);
    if (deletes.has(key) ? isBootable : parseDrive(key, values.get(key))?.kind === "cdrom") {
      progress.disturbedBoot = true;
    }
  }
}

/** Notes that a step has succeeded. */
export function noteSuccess(progress: Progress, step: Step): void {
  if (step.kind === "write" && step.purpose === "unpark") progress.parked.clear();
  if (step.kind === "regenerate-cloud-init") progress.debts.delete("regenerate-cloud-init");
  if (step.kind === "pool") progress.changedPool = true;
  if (step.kind === "start") {
    progress.debts.clear();
    progress.started = true;
  }
}

/** Notes that a phase has nothing left to do. */
export function noteEnd(progress: Progress, phase: Phase): void {
  if (phase === configure) progress.isWritten = true;
}
