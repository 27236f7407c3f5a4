import { isDefined } from "@terramox/attribute";
import { spareVolumes, unusedVolumes, type Reading } from "./live.js";
import type { VmPlan } from "./schema.js";
import { volumesOf } from "./wanted.js";

/** Volume IDs by the slot that each was in. */
export type Detached = Readonly<Record<string, string>>;

/** The volumes that someone else has taken out of a slot of the state, and that no slot has taken back. */
export function stillDetached(known: Detached, prior: VmPlan, vm: Reading): Detached {
  const { config, changes } = vm;
  // Each refresh asks, and most VMs have neither.
  if (changes.length === 0 && unusedVolumes(config).length === 0) return {};
  const spare = spareVolumes(vm);
  const held = volumesOf(prior).flatMap(([slot, { volume_id }]) =>
    isDefined(volume_id) ? [[slot, volume_id] as const] : [],
  );
  return Object.fromEntries(
    [...Object.entries(known), ...held].filter(([slot, volume]) => !(slot in config) && spare.includes(volume)),
  );
}
