import { isDefined, isWhollyKnown, type Path } from "@terramox/attribute";
import type { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import { applied, drivesOf } from "../model/live.js";
import { namedVolumes, volumesOf } from "../model/wanted.js";
import { warnOfClashes } from "./startable.js";
import type { Situation } from "./step.js";

/** What no block can see by itself, because it takes the whole request and the whole VM. */
export function checkBody(situation: Situation, body: ConfigBody, origins: Map<string, Path>): void {
  checkNewSlots(situation);
  checkSlots(situation, body, origins);
  checkVolumes(situation, body, origins);
  checkTopology(situation, body);
  warnOfClashes(situation, body, origins);
  checkSeeds(situation, body);
}

/** A disk that someone has put into a slot that the plan showed as new is not ours to grow, move or edit. */
export function checkNewSlots({ plan, state, vm, ownership, progress, subject, diagnostics }: Situation): void {
  // A clone's state lacks its inherited disks, and one that was taken over lacks all until its first refresh.
  if (state === null || ownership !== "full" || state.status === null) return;
  const expected = new Set([...volumesOf(state).map(([slot]) => slot), ...progress.filled]);
  for (const [slot, { existing_volume }] of volumesOf(plan)) {
    const live = parseDrive(slot, vm.config[slot]);
    if (expected.has(slot) || live?.kind !== "disk" || live.file === existing_volume) continue;
    // The block has its own words for another VM's volume.
    if ((live.ownerId ?? vm.id) !== vm.id) continue;
    const detail = `The plan adds the slot, but it now holds ${live.file}. It was left as it is. Make a new plan.`;
    diagnostics.error(`${slot} of ${subject} has changed since the plan`, detail);
  }
}

/** A CD-ROM or a cloud-init drive may push out only a disk that the plan is seen to give up, or a new clone's. */
function checkSlots(
  { state, vm, subject, diagnostics }: Situation,
  body: ConfigBody,
  origins: Map<string, Path>,
): void {
  if (state === null) return;
  for (const [slot, line] of body.values) {
    const live = parseDrive(slot, vm.config[slot]);
    if (live?.kind !== "disk" || parseDrive(slot, line)?.kind === "disk") continue;
    if (state.disk?.[slot]?.volume_id === live.file) continue;
    const detail = `It holds the disk ${live.file}, which this resource does not manage. Use another slot, or detach the disk first.`;
    diagnostics.error(`${slot} of ${subject} is taken`, detail, origins.get(slot));
  }
}

/** Proxmox attaches whatever volume it is given by name. */
function checkVolumes(
  { plan, state, vm, subject, diagnostics }: Situation,
  body: ConfigBody,
  origins: Map<string, Path>,
): void {
  const disks = drivesOf(applied(vm.config, body)).filter(([, { kind }]) => kind === "disk");
  for (const [slot, { file, ownerId }] of disks) {
    if (!namedVolumes(plan).includes(file) || parseDrive(slot, vm.config[slot])?.file === file) continue;
    const [twin] = disks.find(([other, drive]) => other !== slot && drive.file === file) ?? [];
    if (twin !== undefined && state !== null) {
      const detail = `${file} is in ${twin} as well, and a guest that writes to both would spoil it. To change its slot, remove ${twin}.`;
      diagnostics.error(`${slot} of ${subject} would be a second copy of ${twin}`, detail, origins.get(slot));
    } else if (
      ownerId === vm.id &&
      state !== null &&
      isDefined(plan.current_node) &&
      plan.current_node !== state.current_node
    ) {
      const detail = `A migration may rename ${file}. Attach it in one apply, and change node_name in the next.`;
      diagnostics.error(`${slot} of ${subject} cannot be attached during a migration`, detail, origins.get(slot));
    }
  }
}

/** Proxmox takes any `vcpus`, and then cannot start the VM. */
function checkTopology({ plan, vm, diagnostics }: Situation, body: ConfigBody): void {
  const isTouched = ["vcpus", "cores", "sockets"].some((key) => body.values.has(key) || body.deletes.has(key));
  if (!isTouched || !isWhollyKnown([plan.cpu, plan.vcpus])) return;
  const after = applied(vm.config, body);
  const total = Number(after.cores ?? 1) * Number(after.sockets ?? after.smp ?? 1);
  if (Number(after.vcpus ?? 0) <= total) return;
  diagnostics.error("Invalid value", `vcpus is ${after.vcpus}, but cpu.sockets times cpu.cores is only ${total}.`, [
    "vcpus",
  ]);
}

/** The name that `proxmox_cloud_init_iso` gives its files. */
const SEED_ISO = /\/cloud-init-[^/]*\.iso$/;

function checkSeeds({ vm, ownership, subject, diagnostics }: Situation, body: ConfigBody): void {
  const sources = drivesOf(applied(vm.config, body)).filter(
    ([, { kind, file }]) => kind === "cloud-init" || SEED_ISO.test(file),
  );
  if (sources.length < 2 || !sources.some(([slot]) => body.values.has(slot))) return;
  const detail = `The guest reads only one of ${sources.map(([slot]) => slot).join(" and ")}. Remove the ISO or the cloud-init drive${ownership === "opt-in" ? ", whose slot then goes in delete" : ""}.`;
  diagnostics.warning(`Two cloud-init sources in ${subject}`, detail);
}
