import { createDiagnostics } from "@terramox/attribute";
import { applied, type LiveVm } from "../model/live.js";
import type { Arrears } from "../model/private.js";
import { isLikelyPending } from "./restart-needs.js";
import { noteAttempt, noteEnd, notePlacement, PHASES } from "./phases.js";
import { createProgress, type Change, type Situation, type Step } from "./step.js";

/**
 * Walks the phases of a change without acting, up to the first that refuses it. In the situation that it ends with,
 * the config is written, but no volume is resized, moved or renamed.
 */
export function rehearse(
  change: Change,
  vm: LiveVm,
  arrears: Partial<Arrears>,
  diagnostics = createDiagnostics(),
  onStep?: (step: Step, before: Situation) => void,
): Situation {
  const progress = createProgress(arrears);
  let situation = { ...change, vm, progress, diagnostics };
  for (const phase of PHASES) {
    for (const step of phase(situation)) {
      onStep?.(step, situation);
      noteAttempt(progress, step, situation.vm);
      notePlacement(progress, step);
      situation = { ...situation, vm: imagine(step, situation.vm) };
    }
    noteEnd(progress, phase);
    if (diagnostics.hasErrors) break;
  }
  return situation;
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
