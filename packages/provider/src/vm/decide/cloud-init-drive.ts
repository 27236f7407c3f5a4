import { isDefined } from "@terramox/attribute";
import type { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import { blockClaims } from "../model/blocks.js";
import { drivesOf, type LiveVm } from "../model/live.js";
import type { VmPlan } from "../model/schema.js";
import type { Situation, Step } from "./step.js";

// A VM can have only one cloud-init drive, and one whose removal waits for a restart still counts.

/** The slot of a cloud-init drive that the running VM has not let go of yet. */
export function lingeringSlot({ changes }: LiveVm): string | undefined {
  return changes.find(
    ({ key, current, pending }) =>
      parseDrive(key, current)?.kind === "cloud-init" && parseDrive(key, pending)?.kind !== "cloud-init",
  )?.key;
}

/** The plan, in which a new cloud-init drive takes the slot or the storage of its forerunner where none is named. */
export function withFormerDrive({ plan, vm, progress }: Situation): VmPlan {
  const { initialization } = plan;
  if (!isDefined(initialization)) return plan;
  const datastore_id = initialization.datastore_id ?? progress.cloudInitStorage ?? null;
  const slot = lingeringSlot(vm);
  const isFree = slot !== undefined && !(slot in vm.config) && !blockClaims(plan).some(([other]) => other === slot);
  const former = isFree && datastore_id !== null ? slot : null;
  return {
    ...plan,
    initialization: { ...initialization, datastore_id, interface: initialization.interface ?? former },
  };
}

/** Takes a pending removal back, where the request would make the drive anew in the same slot. */
export function reviveDrive(vm: LiveVm, body: ConfigBody): void {
  const slot = lingeringSlot(vm);
  const line = slot === undefined ? undefined : vm.current[slot];
  for (const [target, { kind }] of drivesOf(Object.fromEntries(body.values)))
    if (kind === "cloud-init" && target === slot && line !== undefined) body.set(slot, line);
}

/** A start builds the cloud-init drive anew by itself. */
export function cloudInit({ vm, progress }: Situation): Step[] {
  const hasDrive = drivesOf(vm.current).some(([, { kind }]) => kind === "cloud-init");
  return vm.isRunning && hasDrive && progress.debts.has("regenerate-cloud-init")
    ? [{ kind: "regenerate-cloud-init" }]
    : [];
}
