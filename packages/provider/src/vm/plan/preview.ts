import { createDiagnostics, isUnknown, isWhollyKnown, type Diagnostics } from "@terramox/attribute";
import { distinct } from "../decide/findings.js";
import { rehearse } from "../decide/rehearsal.js";
import { createProgress, type Change } from "../decide/step.js";
import type { LiveVm } from "../model/live.js";
import type { Arrears } from "../model/private.js";
import type { VmPlan } from "../model/schema.js";
import { warnOfDoomed, warnOfDisks, warnOfUnknownDisks } from "./disk-warnings.js";
import { warnOfRestart, warnOfWaiting } from "./restart-warnings.js";

/** Reports what the phases of a change would refuse, and what a user should know. */
export function preview(asked: Change, start: LiveVm, arrears: Partial<Arrears>, diagnostics: Diagnostics): void {
  const change = { ...asked, plan: permitting(asked.plan) };
  const found = createDiagnostics();
  warnOfUnknownDisks({ ...change, vm: start, progress: createProgress(arrears), diagnostics: found });
  const situation = rehearse(change, start, arrears, found, (step, before) => {
    if (step.kind === "write") warnOfDisks(step, before);
    if (step.kind === "shut-down" && step.forRestart) warnOfRestart(before);
  });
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
