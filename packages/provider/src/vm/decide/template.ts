import { isOn } from "../model/live.js";
import type { Situation, Step } from "./step.js";

export function template({ plan, state, vm, subject, diagnostics }: Situation): Step[] {
  const isTemplate = isOn(vm.config, "template");
  if (isTemplate && plan.template === false && state?.template !== false) {
    diagnostics.error(
      `${subject} is a template`,
      "A template cannot become a VM again. Clone it instead, or leave template out.",
      ["template"],
    );
  } else if (isTemplate && plan.power_state === "running" && state?.power_state !== "running") {
    diagnostics.error(`${subject} is a template`, "A template cannot run.", ["power_state"]);
  }
  if (isTemplate || plan.template !== true) return [];
  if (!vm.isRunning) return [{ kind: "convert-to-template" }];
  const detail = 'Only a stopped VM can become a template. Set power_state = "stopped" in the same change.';
  diagnostics.error(`${subject} is running`, detail, ["template"]);
  return [];
}
