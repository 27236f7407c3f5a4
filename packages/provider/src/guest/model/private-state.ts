import { types } from "@terramox/attribute";
import type { PrivateState } from "@terramox/framework";
import { seeVolumes, wasSeen, type SeenVolumes } from "../../safety/named.js";
import { mayOwn } from "../../safety/owned.js";
import { IDENTITY_KEYS, identityOf, withoutGivenMacs } from "./identity.js";
import type { GuestIdentity } from "./kind.js";
import { drivesOf, spareVolumes, type LiveGuest, type Reading } from "./live.js";

/** What a failed apply has still to do, though the guest's config no longer shows it. */
export type PendingAction = (typeof PENDING_ACTIONS)[number];
const PENDING_ACTIONS = ["start", "restart", "regenerate-cloud-init"] as const;

/** How to recognise a guest whose create was not seen to end: its `mark`, its `task`, where its `request` went, its `devices`, and config keys with their text. */
export type PendingCreate = Readonly<Record<string, string>>;

/** Volume IDs by slot. */
export type VolumesBySlot = Readonly<Record<string, string>>;

/** By config key, the ID of the process in which its hotplug has failed. */
export type FailedHotplugs = Readonly<Record<string, string>>;

/** The private state of every guest, under the keys that it is stored with. It holds nothing secret. */
export const privateSchema = {
  smbios_uuid: types.string,
  vmgenid: types.string,
  mark: types.string,
  created: types.string,
  mac_addresses: types.string,
  given_macs: types.list(types.string),
  volume_ids: types.string,
  volumes: types.map(types.string),
  sizes: types.map(types.number),
  leaving: types.list(types.string),
  filling: types.list(types.string),
  brought: types.list(types.string),
  warned_of: types.list(types.string),
  digest: types.string,
  birth: types.map(types.string),
  debts: types.list(types.string),
  doomed: types.list(types.string),
  detached: types.map(types.string),
  outgrown: types.map(types.string),
  failed_hotplugs: types.map(types.string),
  node_name: types.string,
  has_password_wo: types.bool,
};

export type StoredPrivateState = PrivateState<typeof privateSchema>;

/** What earlier applies left to do. */
export interface UnfinishedWork {
  readonly pendingActions: readonly PendingAction[];
  /** The volumes of removed disks that could not be freed yet, mostly because the running guest still had them. */
  readonly volumesToFree: readonly string[];
  readonly failedHotplugs?: FailedHotplugs;
}

/** What the gate goes by. */
export interface KnownVolumes {
  /** Undefined until the guest has been read. */
  readonly seen: SeenVolumes | undefined;
  /** In bytes, by slot. */
  readonly sizes: Readonly<Record<string, number>>;
  /** Those that `existing_volume` took from outside the guest. */
  readonly brought: readonly string[];
  /** Those that the plan for a destroy has warned of. */
  readonly warnedOf: readonly string[];
}

export interface GuestPrivateState extends UnfinishedWork {
  readonly volumes: KnownVolumes;
  readonly identity: GuestIdentity;
  readonly pendingCreate: PendingCreate | undefined;
  /** The volumes that someone else has taken out of a slot of the state. */
  readonly detached: VolumesBySlot;
  /** By slot, the size that a disk had in the state before someone else grew it. */
  readonly outgrown: Readonly<Record<string, string>>;
  readonly failedHotplugs: FailedHotplugs;
  /** `node_name` as it was last applied. */
  readonly node: string | undefined;
  /** Whether the guest's password came from `password_wo`. Undefined for the one that an imported guest brought. */
  readonly hasWriteOnlyPassword: boolean | undefined;
}

export function loadPrivateState(stored: StoredPrivateState): GuestPrivateState {
  const bySlot = stored.get("volumes");
  return {
    volumes: {
      seen: bySlot && { bySlot, leaving: stored.get("leaving") ?? [], filling: stored.get("filling") ?? [] },
      sizes: stored.get("sizes") ?? {},
      brought: stored.get("brought") ?? [],
      warnedOf: stored.get("warned_of") ?? [],
    },
    identity: withoutGivenMacs(
      Object.fromEntries(IDENTITY_KEYS.map((key) => [key, stored.get(key)])),
      stored.get("given_macs") ?? [],
    ),
    pendingCreate: stored.get("birth"),
    detached: stored.get("detached") ?? {},
    outgrown: stored.get("outgrown") ?? {},
    failedHotplugs: stored.get("failed_hotplugs") ?? {},
    pendingActions: PENDING_ACTIONS.filter((action) => stored.get("debts")?.includes(action)),
    volumesToFree: stored.get("doomed") ?? [],
    node: stored.get("node_name"),
    hasWriteOnlyPassword: stored.get("has_password_wo"),
  };
}

/** The actions that a refresh finds still to be due. Until a restart has happened, its shutdown may be under way. */
export function stillPending({ isRunning, changes }: LiveGuest, actions: readonly PendingAction[]): PendingAction[] {
  const restart = actions.includes("restart") && isRunning && changes.length > 0;
  const isDue = { start: !isRunning || restart, restart, "regenerate-cloud-init": isRunning };
  return actions.filter((action) => isDue[action]);
}

export const unlessEmpty = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

/** What the state must repeat, since Terraform withholds the private state when it replaces a tainted object. */
export function existingVolumes(stored: StoredPrivateState, id: number): { existing_volumes: string[] | null } {
  return {
    existing_volumes: unlessEmpty((stored.get("brought") ?? []).filter((volume) => mayOwn(id, volume))) ?? null,
  };
}

/** Records a guest that was seen, and what is still to be done for it. */
export function storeGuest(
  stored: StoredPrivateState,
  guest: Reading,
  work: UnfinishedWork,
  { brought = [], filling = [] }: { readonly brought?: readonly string[]; readonly filling?: readonly string[] } = {},
): void {
  const identity = identityOf(guest);
  for (const key of IDENTITY_KEYS) stored.set(key, identity[key]);
  const seen = seeVolumes(guest, filling);
  stored.set("volumes", seen.bySlot);
  const sizes = drivesOf(guest).flatMap(([slot, { bytes }]) =>
    slot in seen.bySlot && bytes !== undefined ? [[slot, bytes] as const] : [],
  );
  stored.set("sizes", unlessEmpty(Object.fromEntries(sizes)));
  stored.set("leaving", unlessEmpty(seen.leaving));
  stored.set("filling", unlessEmpty(filling));
  stored.set("brought", unlessEmpty(brought.filter((volume) => wasSeen(seen, { slot: "", volume }))));
  stored.set("birth", undefined);
  stored.set("debts", unlessEmpty(work.pendingActions));
  stored.set("failed_hotplugs", unlessEmpty(work.failedHotplugs ?? {}));
  // A volume that is gone or back in a slot is forgotten, since its name may be given out again.
  stored.set("doomed", unlessEmpty(work.volumesToFree.filter((volume) => spareVolumes(guest).includes(volume))));
  const { writeOnlyKey } = guest.kind;
  if (writeOnlyKey !== undefined && guest.config[writeOnlyKey] === undefined) stored.set("has_password_wo", false);
}
