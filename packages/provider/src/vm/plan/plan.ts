import { deepEqual, isUnknown, isWhollyKnown, type Diagnostics, type Path } from "@terramox/attribute";
import { isPveError } from "@terramox/pve-client";
import { parseDrive, type Ownership } from "@terramox/vm-subblocks";
import { checkMarks } from "../cluster/locate.js";
import { failure, type Operation } from "../cluster/operation.js";
import { createBody } from "../decide/body.js";
import type { LiveVm } from "../model/live.js";
import type { VmPrivate } from "../model/private.js";
import type { VmPlan, VmState } from "../model/schema.js";
import { namedVolumes, subjectOf, toWanted } from "../model/wanted.js";
import { withAddedPassword } from "../model/write-only-password.js";
import { lookUp } from "../workflows/read.js";
import { warnOfDestroy, warnOfDetached } from "./disk-warnings.js";
import { preview } from "./preview.js";
import { planCreate, planUpdate } from "./values.js";

export interface Planning {
  readonly ownership: Ownership;
  readonly diagnostics: Diagnostics;
  /** Undefined while the provider's own configuration is not known. */
  readonly operation: Operation | undefined;
}

const NOTHING = { id: 0, node: "", config: {}, current: {}, changes: [], digest: "", isRunning: false } as const;

export function planNewVm({ ownership, diagnostics }: Planning, config: VmPlan): VmPlan {
  const plan = planCreate(config, ownership);
  const change = { plan: toWanted(plan, config), state: null, ownership, subject: subjectOf(plan) };
  // What a clone inherits is not known until its source is, which may be made in the same apply.
  if (ownership === "full") preview(change, NOTHING, {}, diagnostics);
  else createBody(change, undefined, diagnostics);
  if (config.clone === null) {
    diagnostics.error("Missing clone", "A new proxmox_cloned_vm needs clone. Only an imported one can do without.", [
      "clone",
    ]);
  }
  return plan;
}

export async function planExistingVm(
  planning: Planning,
  config: VmPlan,
  stored: VmState,
  memory: VmPrivate,
): Promise<{ plan: VmPlan; replace: Path[] }> {
  const { ownership, diagnostics, operation } = planning;
  const prior = withAddedPassword(stored, config, memory);
  const plan = planUpdate(config, prior, memory, ownership);
  if (isUnknown(plan.id)) warnOfUnknownId(prior, diagnostics);
  else if (plan.id !== prior.id) {
    warnOfDestroy(prior, diagnostics);
    for (const volume of namedVolumes(plan).filter((id) => parseDrive("scsi0", id)?.ownerId === prior.id)) {
      const detail = `A new id replaces the VM, which frees ${volume} before the new one can attach it. Reassign the volume to another VM ID first.`;
      diagnostics.error(`existing_volume names a disk of VM ${prior.id} itself`, detail, ["id"]);
    }
    return { plan, replace: [["id"]] };
  }
  if (deepEqual(plan, prior)) return { plan, replace: [] };

  const subject = `VM ${prior.id}`;
  if (prior !== stored) {
    diagnostics.warning(
      `The cloud-init password of ${subject} will be set`,
      "A plan cannot show password_wo, so it may show no other reason for this update.",
      ["initialization", "user_account"],
    );
  }
  if (prior.clone && plan.clone && isWhollyKnown(plan.clone) && !deepEqual(plan.clone, prior.clone)) {
    diagnostics.warning(
      `A new clone leaves ${subject} as it is`,
      "clone counts only when the VM is created. To rebuild the VM from it, use -replace.",
      ["clone"],
    );
  }
  warnOfDetached(plan, prior, memory.detached, diagnostics);
  const vm = operation && (await glance(operation, prior, memory));
  if (vm !== undefined)
    preview({ plan: toWanted(plan, config), state: prior, ownership, subject }, vm, memory, diagnostics);
  return { plan, replace: [] };
}

/** The live VM feeds only warnings and errors, never a planned value. */
async function glance(operation: Operation, prior: VmState, { marks }: VmPrivate): Promise<LiveVm | undefined> {
  try {
    const reading = await lookUp(operation, prior.id ?? 0, prior.current_node);
    if (reading !== undefined) checkMarks(reading, marks);
    return reading && { ...reading, isRunning: prior.status === "running" };
  } catch (error) {
    if (isPveError(error, "node_unreachable")) return undefined;
    throw failure(`Unable to plan for VM ${prior.id}`, error);
  }
}

/** A replacement, once planned, is carried out even if the ID turns out the same, and would cost the VM its disks. */
function warnOfUnknownId({ id }: VmState, diagnostics: Diagnostics): void {
  const detail = `The plan takes it to stay ${id}. If it does not, the apply stops with "inconsistent final plan" and leaves the VM as it is, and the next plan shows the replacement.`;
  diagnostics.warning(`The id of VM ${id} is not known yet`, detail, ["id"]);
}
