import { isDefined } from "@terramox/attribute";
import { unusedVolumes, type Reading } from "./live.js";
import type { VmPlan } from "./schema.js";
import { volumesOf } from "./wanted.js";

/** Volume IDs by the slot that each was in. */
export type Detached = Readonly<Record<string, string>>;

/** The volumes that someone else has taken out of a slot of the state, and that still lie unused. */
export function stillDetached(known: Detached, prior: VmPlan, { config }: Reading): Detached {
  const unused = unusedVolumes(config);
  if (unused.length === 0) return {};
  const held = volumesOf(prior).flatMap(([slot, { volume_id }]) =>
    isDefined(volume_id) ? [[slot, volume_id] as const] : [],
  );
  return Object.fromEntries(
    [...Object.entries(known), ...held].filter(([slot, volume]) => !(slot in config) && unused.includes(volume)),
  );
}
