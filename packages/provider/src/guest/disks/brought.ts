import { wasSeen } from "../../safety/named.js";
import { driveIn, type LiveGuest } from "../model/live.js";
import { namedVolumes } from "../model/wanted.js";
import type { Progress } from "../run/progress.js";
import type { Change } from "../run/situation.js";

/** The volumes that `existing_volume` has taken from outside the guest, also under the names that this apply gave them. */
export function broughtAfter({ kind, plan, state, volumes }: Change, progress: Progress, guest: LiveGuest): string[] {
  const isNewToGuest = (volume: string): boolean =>
    state === null || (volumes?.seen !== undefined && !wasSeen(volumes.seen, { slot: "", volume }));
  const brought = [...(volumes?.brought ?? []), ...namedVolumes(kind, plan).filter(isNewToGuest)];

  const moved = progress.attempts("move").map(({ step }) => step.slot);
  const renamesAll = progress.mayHaveDone("migrate") || progress.mayHaveDone("convert-to-template");
  const renamed = kind.blocks.volumes(plan).flatMap(({ slot, existing_volume }) => {
    const wasBrought = brought.some((volume) => volume === (existing_volume ?? volumes?.seen?.bySlot[slot]));
    const mayBeRenamed = renamesAll || moved.includes(slot);
    return (wasBrought && mayBeRenamed && driveIn(guest, slot)?.file) || [];
  });
  return [...new Set([...brought, ...renamed])];
}
