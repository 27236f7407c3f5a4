import { createDiagnostics, isUnknown, isWhollyKnown, type Diagnostics } from "@terramox/attribute";
import { distinct } from "../decide/findings.js";
import { noteAttempt, noteEnd, PHASES } from "../decide/phases.js";
import { createProgress, type Change, type Step } from "../decide/step.js";
import { applied, type LiveVm } from "../model/live.js";
import type { Arrears } from "../model/private.js";
import type { VmPlan } from "../model/schema.js";
import { warnOfDoomed, warnOfDisks, warnOfUnknownDisks } from "./disk-warnings.js";
import { warnOfRestart, warnOfWaiting } from "./restart-warnings.js";
import { isLikelyPending } from "./restart.js";

/** Walks the phases of a change without acting, and reports what they would refuse and what a user should know. */
export function preview(asked: Change, start: LiveVm, arrears: Partial<Arrears>, diagnostics: Diagnostics): void {
  const change = { ...asked, plan: permitting(asked.plan) };
  const found = createDiagnostics();
  const progress = createProgress(arrears);
  let situation = { ...change, vm: start, progress, diagnostics: found };
  warnOfUnknownDisks(situation);
  for (const phase of PHASES) {
    for (const step of phase(situation)) {
      if (step.kind === "write") warnOfDisks(step, situation);
      if (step.kind === "shut-down" && step.forRestart) warnOfRestart(situation);
      noteAttempt(progress, step, situation.vm);
      situation = { ...situation, vm: imagine(step, situation.vm) };
    }
    noteEnd(progress, phase);
    if (found.hasErrors) break;
  }
  if (!found.hasErrors) {
    warnOfDoomed(arrears.doomed ?? [], situation);
    warnOfWaiting(start, situation);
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
