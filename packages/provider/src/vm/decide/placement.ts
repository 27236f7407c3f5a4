import { isDefined } from "@terramox/attribute";
import { drivesOf } from "../model/live.js";
import type { Situation, Step } from "./step.js";
import { volumeSteps } from "./volumes.js";

/** The node that the VM must go to. One that moved by itself since the plan is edited where it is. */
export function migrationTarget({ plan, state, vm }: Pick<Situation, "plan" | "state" | "vm">): string | undefined {
  const node = plan.current_node;
  return isDefined(node) && node !== vm.node && node !== state?.current_node ? node : undefined;
}

export function migration(situation: Situation): Step[] {
  const node = migrationTarget(situation);
  if (node === undefined) return [];

  // Where all volumes of a storage go to one other, the migration takes them there: the target may lack the old one.
  const moves = volumeSteps(situation).filter((step) => step.kind === "move");
  const targets = new Map<string, Set<string>>();
  for (const [slot, { storage, format, kind }] of drivesOf(situation.vm.config)) {
    if (storage === undefined || kind === "cdrom") continue;
    const move = moves.find((step) => step.slot === slot && (step.format ?? format) === format);
    targets.set(storage, (targets.get(storage) ?? new Set<string>()).add(move?.storage ?? storage));
  }
  const storages = new Map<string, string>();
  for (const [from, [to, ...others]] of targets)
    if (to !== undefined && to !== from && others.length === 0) storages.set(from, to);
  // A migration converts nothing, and block storages take only raw. A move afterwards does convert.
  const mayNotFit = drivesOf(situation.vm.config).some(
    ([, { storage = "", format, kind }]) => kind !== "cdrom" && storages.has(storage) && format !== "raw",
  );
  return [{ kind: "migrate", node, routes: mayNotFit ? [new Map(), storages] : [storages] }];
}

export function pool({ plan, state }: Situation): Step[] {
  // A new VM joins its pool as it is made, which is the only way for a token that is limited to the pool.
  if (state === null || !isDefined(plan.pool_id) || plan.pool_id === (state.pool_id ?? "")) return [];
  return [{ kind: "pool", from: state.pool_id || null, to: plan.pool_id }];
}
