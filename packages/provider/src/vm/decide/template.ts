import { isUnknown } from "@terramox/attribute";
import { parseVolumeId } from "@terramox/pve-client/config";
import { drivesOf, isOn } from "../model/live.js";
import type { Situation, Step } from "./step.js";

export function template(situation: Situation): Step[] {
  const { plan, state, vm, subject, diagnostics } = situation;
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
  checkOwners(situation);
  if (!vm.isRunning) return [{ kind: "convert-to-template" }];
  const detail = 'Only a stopped VM can become a template. Set power_state = "stopped" in the same change.';
  diagnostics.error(`${subject} is running`, detail, ["template"]);
  return [];
}

/** Proxmox renames every attached disk that is not a template's yet, whoever owns it. */
function checkOwners({ plan, vm, subject, diagnostics }: Situation): void {
  if (isUnknown(plan.id)) return;
  for (const [slot, { kind, file }] of drivesOf(vm.config)) {
    const volume = parseVolumeId(file);
    if (kind !== "disk" || volume?.kind !== "volume" || volume.isBase) continue;
    if (volume.ownerId === undefined || volume.ownerId === (plan.id ?? vm.id)) continue;
    const detail = `That would rename ${file}, which belongs to VM ${volume.ownerId}. Detach ${slot} first, or copy the volume into a new slot with import_from.`;
    diagnostics.error(`${subject} cannot become a template`, detail, ["template"]);
  }
}
