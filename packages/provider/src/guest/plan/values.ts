import { deepEqual, isDefined, isUnknown, unknown, type Unknown } from "@terramox/attribute";
import { createContext, type Ownership, type TraitFilter } from "@terramox/vm-subblocks";
import { contextOf } from "../config/request.js";
import type { GuestType } from "../define/define-guest.js";
import type { GuestPlan, GuestState } from "../model/attributes.js";
import type { GuestKind } from "../model/kind.js";
import type { GuestPrivateState } from "../model/private-state.js";
import { valueAt } from "../model/wanted.js";
import { lostDevices } from "../power/failed-hotplugs.js";
import type { Change } from "../run/situation.js";
import { addressChanges } from "./addresses.js";

const unless = <T>(isAffected: boolean, value: T): T | Unknown => (isAffected ? unknown : value);

/** A permission that is not known yet may be given. */
const mayBeSet = (flag: boolean | null | Unknown): boolean => flag !== null && flag !== false;

/** The attributes that only this kind observes, each with the value that `valueOf` gives. */
function ownObserved(kind: GuestKind, valueOf: (name: string) => unknown): object {
  return Object.fromEntries(
    [...Object.keys(kind.observe({})), ...(kind.extras?.names ?? [])].map((name) => [name, valueOf(name)]),
  );
}

/** The plan for a new guest. */
export function planCreate(kind: GuestKind, config: GuestPlan, ownership: Ownership): GuestPlan {
  return {
    ...config,
    ...kind.blocks.plan(config, null, createContext({ ownership })),
    ...ownObserved(kind, () => unknown),
    id: config.id ?? unknown,
    pool_id: config.pool_id ?? unknown,
    power_state: config.power_state ?? unknown,
    current_node: config.node_name,
    create_task: null,
    existing_volumes: unknown,
    status: unknown,
    pending_changes: unknown,
    unused_disks: unknown,
    ...("inherited_disks" in config && { inherited_disks: unknown }),
    ipv4_addresses: unknown,
    ipv6_addresses: unknown,
  };
}

/** A change to a guest that exists. Its `plan` is the configuration. */
export interface Edit extends Change {
  readonly kind: GuestType;
  readonly state: GuestState;
}

/**
 * The plan for a guest that exists. A computed value stays known unless the change can affect it, and that depends on
 * the configuration and the prior state alone, so the plan made during apply agrees with this one.
 */
export function planUpdate(edit: Edit, privateState: GuestPrivateState): GuestPlan {
  const { kind, plan: config, state: prior, ownership } = edit;
  const { pendingActions, volumesToFree } = privateState;
  const migrates = isMigrating(config, prior, privateState);
  const { plan, changed } = planBlocks(edit, migrates);
  const changes = (filter: TraitFilter): boolean => kind.blocks.names(filter).some((name) => changed.includes(name));
  const loses = (filter: TraitFilter): boolean =>
    losesSlot(kind, plan, prior, filter) || takesExisting(kind, plan, prior);
  const deletes =
    isUnknown(config.delete) || (config.delete ?? []).some((key) => !isDefined(key) || !prior.delete?.includes(key));
  const hasPending = prior.pending_changes?.length !== 0;

  const power_state = config.power_state ?? unless(pendingActions.includes("start"), prior.power_state);
  const switches = power_state !== prior.power_state;
  const atOnce = kind.blocks.names({ restart: "never" });
  const mayReach = (blocks: readonly string[], isDeleting: boolean): boolean =>
    isDeleting ||
    migrates ||
    pendingActions.length > 0 ||
    (mayBeSet(config.reboot_after_update) && lostDevices(prior, privateState).length > 0) ||
    blocks.some((name) => changed.includes(name) && !atOnce.includes(name));
  const mayRestart = (isReached: boolean): boolean =>
    mayBeSet(config.reboot_after_update) &&
    prior.status === "running" &&
    (isReached || (changed.length > 0 && hasPending));
  const reachesGuest = mayReach(changed, deletes);
  const mayStop = switches || mayRestart(reachesGuest);

  const cloudInitSlots = (values: GuestPlan) => kind.blocks.slots(values, { contains: "cloud-init" });
  const changesBootDevices =
    deletes ||
    loses({ bootable: true }) ||
    changes({ contains: "media" }) ||
    !deepEqual(cloudInitSlots(plan), cloudInitSlots(prior)) ||
    // A device whose removal is pending may be put back.
    (hasPending && (changes({ contains: "volumes", bootable: true }) || changes({ contains: "network-cards" })));
  const changesUnused =
    deletes ||
    migrates ||
    loses({ contains: "volumes" }) ||
    // A change to an EFI disk or a TPM may give it a new volume.
    changes({ contains: "volumes", bootable: false }) ||
    (mayBeSet(config.delete_removed_disks) && volumesToFree.some((volume) => prior.unused_disks?.includes(volume))) ||
    // A stop completes the removals that were pending.
    (mayStop && hasPending);
  const changesInherited =
    changesUnused ||
    losesSlot(kind, prior, plan, { contains: "volumes" }) ||
    (mayBeSet(config.template) && prior.template !== true);
  // A guest that is stopped keeps the addresses that it last had.
  const asked = addressChanges(edit, plan, changed);
  const changesAddresses =
    (switches && power_state !== "stopped") || asked.changesCard || mayRestart(mayReach(asked.blocks, asked.deletes));

  return {
    ...plan,
    ...ownObserved(kind, (name) => valueAt(prior, [name])),
    ...kind.planUpdate?.(config, prior, { ownership, changed, changesBootDevices }),
    id: config.id ?? prior.id,
    create_task: prior.create_task,
    existing_volumes: unless(
      takesExisting(kind, plan, prior) ||
        ((changesUnused || changes({ contains: "volumes" })) && prior.existing_volumes !== null),
      prior.existing_volumes,
    ),
    pool_id: config.pool_id ?? prior.pool_id,
    power_state,
    current_node: migrates ? unless(isUnknown(config.keep_on_node), config.node_name) : prior.current_node,
    status: unless(switches, prior.status),
    pending_changes: unless(mayStop || reachesGuest, prior.pending_changes),
    unused_disks: unless(changesUnused, prior.unused_disks),
    ...(prior.inherited_disks !== undefined && { inherited_disks: unless(changesInherited, prior.inherited_disks) }),
    ipv4_addresses: unless(changesAddresses, prior.ipv4_addresses),
    ipv6_addresses: unless(changesAddresses, prior.ipv6_addresses),
  };
}

function planBlocks(edit: Edit, migrates: boolean): { plan: GuestPlan; changed: string[] } {
  const {
    kind: { blocks },
    plan: config,
    state: prior,
  } = edit;
  const becomesTemplate = mayBeSet(config.template) && prior.template !== true;
  const context = contextOf(edit, { renamesVolumes: migrates || becomesTemplate });
  // A map of drives that is not known yet may claim the slot of the cloud-init drive.
  const isOpen = (["volumes", "media"] as const).some(
    (contains) => blocks.withUnknownSlots(config, { contains, bootable: true }).length > 0,
  );
  const contested = isOpen ? blocks.slots(prior, { contains: "cloud-init" }).map(({ slot }) => slot) : [];
  const plan = {
    ...config,
    ...blocks.plan(config, prior, { ...context, claimedSlots: new Set([...context.claimedSlots, ...contested]) }),
  };
  return { plan, changed: blocks.changed(plan, prior, context) };
}

function isMigrating(config: GuestPlan, prior: GuestState, { node }: GuestPrivateState): boolean {
  if (config.node_name === prior.current_node) return false;
  if (config.keep_on_node !== false || isUnknown(config.node_name)) return true;
  // While the guest was pinned, a refresh overwrote node_name. What the user last wrote is in the private state.
  const written = prior.keep_on_node === false ? prior.node_name : (node ?? config.node_name);
  return config.node_name !== written;
}

function losesSlot({ blocks }: GuestKind, plan: GuestPlan, prior: GuestPlan, filter: TraitFilter): boolean {
  const kept = blocks.slots(plan, filter);
  const isKept = ({ slot, path }: (typeof kept)[number]): boolean =>
    kept.some((each) => each.slot === slot && each.path[0] === path[0]);
  return blocks.withUnknownSlots(plan, filter).length > 0 || !blocks.slots(prior, filter).every(isKept);
}

/** Whether a slot may be given an existing volume, which may be an unused one and may displace another. */
function takesExisting({ blocks }: GuestKind, plan: GuestPlan, prior: GuestState): boolean {
  return blocks.slots(plan, { contains: "volumes" }).some(({ path }) => {
    const [wanted, had] = [plan, prior].map((values) => valueAt(values, [...path, "existing_volume"]));
    return wanted !== null && wanted !== had;
  });
}
