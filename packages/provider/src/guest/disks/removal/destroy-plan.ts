import type { Diagnostics } from "@terramox/attribute";
import type { VmConfig } from "@terramox/pve-client/config";
import { hasSize, parseDiskSize, type Ownership } from "@terramox/vm-subblocks";
import { ifReadable } from "../../../connection/operation.js";
import { unreferencedVolumes, type DestroyPlan } from "../../../safety/destroy.js";
import { isUnused, type Held } from "../../../safety/holder.js";
import { wasSeen } from "../../../safety/named.js";
import { mayOwn, ownedAmong } from "../../../safety/owned.js";
import { findGuest } from "../../find/find.js";
import type { GuestState } from "../../model/attributes.js";
import type { GuestKind, GuestOperation } from "../../model/kind.js";
import type { GuestPrivateState } from "../../model/private-state.js";
import { stageOf } from "../../model/stage.js";
import { subjectOf } from "../../model/wanted.js";

/** The volumes that were there before the guest, as far as their names leave it open that they bear its ID. */
function broughtVolumes({ blocks }: GuestKind, prior: GuestState, { volumes }: GuestPrivateState): string[] {
  const named = blocks
    .volumes(prior)
    .flatMap(({ existing_volume, volume_id }) => (existing_volume === null ? [] : (volume_id ?? existing_volume)));
  const all = new Set([
    ...volumes.brought,
    ...(prior.existing_volumes ?? []),
    ...named.filter((volume) => typeof volume === "string"),
  ]);
  return [...all].filter((volume) => mayOwn(prior.id ?? 0, volume));
}

/** Warns of what a destroy frees though the guest did not make it, and gives those volumes. */
export async function warnOfOtherVolumes(
  kind: GuestKind,
  operation: GuestOperation | undefined,
  prior: GuestState,
  privateState: GuestPrivateState,
  diagnostics: Diagnostics,
): Promise<string[]> {
  const place = { id: prior.id ?? 0, node: prior.current_node ?? prior.node_name };
  const subject = subjectOf(kind, prior);
  const candidates = broughtVolumes(kind, prior, privateState);
  const brought = operation === undefined ? candidates : await ownedAmong(operation, place, candidates);
  if (brought.length > 0) {
    const detail = `${brought.join(", ")} came from existing_volume, and bears the ${kind.noun}'s ID. To keep it, reassign it to another VM ID first.`;
    diagnostics.warning(`Destroying ${subject} frees a volume that it did not make`, detail);
  }
  if (operation === undefined || prior.delete_unreferenced_disks_on_destroy !== true) return brought;

  const guest = await ifReadable(findGuest(operation, place.id, place.node));
  const unreferenced = (guest && (await ifReadable(unreferencedVolumes(operation, guest)))) ?? [];
  if (unreferenced.length > 0) {
    const detail = `That is ${unreferenced.join(", ")}, since delete_unreferenced_disks_on_destroy is set.`;
    diagnostics.warning(`Destroying ${subject} frees unreferenced disks too`, detail);
  }
  return [...brought, ...unreferenced];
}

/** What the plan for a destroy or a replacement has shown. */
export function toDestroyPlan(
  kind: GuestKind,
  prior: GuestState,
  ownership: Ownership,
  privateState: GuestPrivateState,
): DestroyPlan {
  const { seen, sizes, warnedOf } = privateState.volumes;
  const { unused_disks, inherited_disks, pending_changes } = prior;
  const named = kind.blocks.volumes(prior);
  const inState = [
    ...named.map(({ volume_id }) => volume_id),
    ...Object.values(inherited_disks ?? {}),
    ...(unused_disks ?? []),
  ];

  /** Whether the state knows of a disk in the slot, but not its name. */
  function isLeftOut(slot: string): boolean {
    if (stageOf(prior) === "adopted" || (ownership === "opt-in" && !inherited_disks)) return true;
    if (stageOf(prior) === "managed") return pending_changes?.includes(slot) ?? false;
    // A blank guest's create makes no disk for a slot with an existing volume, and a container gets a root unasked.
    const isMade = named.some(
      (held) => held.slot === slot && (held.existing_volume === null || ownership === "opt-in"),
    );
    return isMade || slot === "rootfs" || inherited_disks?.[slot] === "";
  }
  function isShown(held: Held): boolean {
    return seen ? wasSeen(seen, held) : inState.includes(held.volume) || (!isUnused(held.slot) && isLeftOut(held.slot));
  }

  /** Proxmox gives a freed volume's name to the next new disk, and tells nothing else of it but its size. */
  function hasShownSize({ slot, volume }: Held, config: VmConfig): boolean {
    const drive = kind.parseDrive(slot, config[slot]);
    if (drive?.file !== volume || drive.bytes === undefined) return true;
    const [seenIn = ""] = Object.entries(seen?.bySlot ?? {}).find(([, each]) => each === volume) ?? [];
    if (seen) return drive.bytes === (sizes[seenIn] ?? drive.bytes);
    const size = named.find(({ volume_id }) => volume_id === volume)?.size;
    const bytes = typeof size === "string" && stageOf(prior) === "managed" ? parseDiskSize(size) : undefined;
    return bytes === undefined || (pending_changes?.includes(slot) ?? false) || hasSize(bytes, drive.bytes);
  }

  return {
    names: (held, config) => isShown(held) && hasShownSize(held, config),
    brought: broughtVolumes(kind, prior, privateState),
    warnedOf,
    purge: prior.purge_on_destroy ?? true,
    freesUnreferenced: prior.delete_unreferenced_disks_on_destroy ?? false,
  };
}
