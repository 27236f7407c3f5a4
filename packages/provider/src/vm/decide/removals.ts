import { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive, type Drive } from "@terramox/vm-subblocks";
import { applied, drivesOf, isOn, type LiveVm } from "../model/live.js";
import { RESTART_FIRST, unfinishedSwaps } from "./blocked.js";
import { updateBody } from "./body.js";
import { migrationTarget } from "./placement.js";
import { write, type Situation, type Step } from "./step.js";

/** A drive that a request takes out of its slot, and whether the drive or the slot has a further use. */
export interface Departure {
  readonly slot: string;
  readonly drive: Drive;
  readonly how: "deleted" | "slot-handed-over" | "re-slotted";
}

export function departures(vm: LiveVm, body: ConfigBody): Departure[] {
  const after = drivesOf(applied(vm.config, body));
  return drivesOf(vm.config).flatMap(([slot, drive]): Departure[] => {
    const next = parseDrive(slot, body.values.get(slot));
    if (!body.deletes.has(slot) && (next === undefined || next.file === drive.file)) return [];
    const isSame = ({ kind, file }: Drive): boolean =>
      drive.kind === "disk" ? file === drive.file : drive.kind === "cloud-init" && kind === "cloud-init";
    if (after.some(([other, wanted]) => other !== slot && isSame(wanted))) return [{ slot, drive, how: "re-slotted" }];
    if (next === undefined) return [{ slot, drive, how: "deleted" }];
    return next.kind === drive.kind ? [] : [{ slot, drive, how: "slot-handed-over" }];
  });
}

/** The volumes that a request gives up for good, by slot. */
export function doomedBy({ plan, vm, ownership }: Situation, body: ConfigBody): Map<string, string> {
  const given = departures(vm, body).filter(
    ({ drive, how }) =>
      drive.kind === "disk" &&
      drive.ownerId === vm.id &&
      (how === "deleted" || (how === "slot-handed-over" && ownership === "full")),
  );
  return new Map(plan.delete_removed_disks === true ? given.map(({ slot, drive }) => [slot, drive.file]) : []);
}

/** What must be out of the way before the main request, or before a migration. */
export function removals(situation: Situation): Step[] {
  const { vm, subject, diagnostics } = situation;
  const { body, origins } = updateBody(situation);
  const early = new ConfigBody();

  for (const slot of unfinishedSwaps(vm, body)) {
    const detail = `An earlier change of its volume still waits for a restart. ${RESTART_FIRST}`;
    diagnostics.error(`${slot} of ${subject} cannot be given up yet`, detail, origins.get(slot));
  }
  for (const { slot, how } of departures(vm, body)) {
    if (how !== "deleted") early.appendDelete(slot);
    if (!isOn(vm.config, "protection")) continue;
    const detail = "Proxmox removes no drive from a protected VM. Set protection = false in the same change.";
    diagnostics.error(`${slot} of ${subject} cannot be removed`, detail, origins.get(slot));
  }
  // Proxmox holds a new memory size against the old balloon, even in the request that deletes it.
  if (body.deletes.has("balloon") && body.values.has("memory")) early.appendDelete("balloon");
  if (migrationTarget(situation) !== undefined) untie(vm, body, early);

  const dooms = [...doomedBy(situation, body)].filter(([slot]) => early.deletes.has(slot));
  return write("remove", early, origins, new Map(dooms));
}

/** A device or an ISO of this node would keep the VM here, so whatever is to go goes now. */
function untie(vm: LiveVm, body: ConfigBody, early: ConfigBody): void {
  for (const key of body.deletes) early.appendDelete(key);
  for (const [slot, { kind, file }] of drivesOf(vm.config)) {
    const next = parseDrive(slot, body.values.get(slot));
    if (kind !== "cdrom" || next?.kind !== "cdrom" || next.file === file || file === "none") continue;
    early.set(slot, vm.config[slot]?.replace(file, "none") ?? "none,media=cdrom");
  }
}
