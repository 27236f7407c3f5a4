import { parseDrive } from "@terramox/vm-subblocks";
import { bootDevices, type LiveVm } from "../model/live.js";
import { bootOrder } from "./boot-order.js";
import { cloudInit } from "./cloud-init-drive.js";
import { configure } from "./configure.js";
import { free, freeBeforeMigration } from "./free.js";
import { earlyRestart, powerOff, powerOn, restart, restartForRemovals } from "./power.js";
import { protect, unprotect } from "./protection.js";
import { removals } from "./removals.js";
import { revival } from "./revival.js";
import { template } from "./template.js";
import { migration, pool } from "./placement.js";
import { staleSizes } from "./sizes.js";
import type { Phase, Progress, Step } from "./step.js";
import { volumes } from "./volumes.js";

/** Every change to a VM, in the order in which it is made. The plan's warnings and the apply both walk this list. */
export const PHASES: readonly Phase[] = [
  unprotect,
  revival,
  powerOff,
  restartForRemovals,
  removals,
  earlyRestart,
  freeBeforeMigration,
  migration,
  // Before the options, which may stay pending; then again for what was attached or imported.
  volumes,
  configure,
  volumes,
  bootOrder,
  restart,
  volumes,
  staleSizes,
  cloudInit,
  template,
  powerOn,
  free,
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
  if (step.purpose === "free") return;
  if (step.purpose === "revive") progress.disturbedBoot = true;
  for (const volume of step.dooms.values()) progress.doomed.add(volume);
  const { values, deletes } = step.body;
  for (const key of [...values.keys(), ...deletes]) {
    const drive = parseDrive(key, vm.config[key]);
    if (drive?.kind === "cloud-init") progress.cloudInitStorage = drive.storage;
    if (step.purpose === "remove") progress.removed.add(key);
    if (vm.isRunning) progress.debts.add("restart");
    if (vm.isRunning && CLOUD_INIT_KEY.test(key)) progress.debts.add("regenerate-cloud-init");
    // Proxmox edits the boot order that is in effect, and puts the result in place of a pending one.
    const isBootable = [vm.config, vm.current].some((config) => bootDevices(config).includes(key));
    const getsMedium = parseDrive(key, values.get(key))?.kind === "cdrom";
    if (deletes.has(key) ? isBootable : getsMedium) progress.disturbedBoot = true;
    if (getsMedium && drive?.kind === "cdrom" && !isBootable) progress.unbootable.add(key);
  }
}

/** Notes the slots that a step puts a volume into. Not for one that was turned away: they may hold someone else's. */
export function notePlacement(progress: Progress, step: Step): void {
  if (step.kind === "move") progress.filled.add(step.slot);
  if (step.kind !== "write") return;
  for (const [key, line] of step.body.values) if (parseDrive(key, line)?.kind === "disk") progress.filled.add(key);
}

/** Notes that a step has succeeded. */
export function noteSuccess(progress: Progress, step: Step): void {
  notePlacement(progress, step);
  if (step.kind === "write" && step.purpose === "unpark") progress.parked.clear();
  if (step.kind === "regenerate-cloud-init") progress.debts.delete("regenerate-cloud-init");
  if (step.kind === "write" && step.purpose === "free")
    for (const volume of step.dooms.values()) progress.doomed.delete(volume);
  if (step.kind === "migrate") progress.doomed.clear();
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
