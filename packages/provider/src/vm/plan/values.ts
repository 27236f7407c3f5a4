import { deepEqual, isDefined, isUnknown, unknown, type Unknown } from "@terramox/attribute";
import { createContext, type Ownership } from "@terramox/vm-subblocks";
import { contextOf } from "../decide/body.js";
import { BLOCK_NAMES, planBlocks, type BlockName } from "../model/blocks.js";
import type { VmPrivate } from "../model/private.js";
import type { VmPlan, VmState } from "../model/schema.js";
import { INERT } from "../decide/restart-needs.js";

/** The plan for a new VM. */
export function planCreate(config: VmPlan, ownership: Ownership): VmPlan {
  return {
    ...config,
    ...planBlocks(config, null, createContext({ ownership })),
    id: config.id ?? unknown,
    pool_id: config.pool_id ?? unknown,
    power_state: config.power_state ?? unknown,
    current_node: config.node_name,
    status: unknown,
    vmgenid: unknown,
    pending_changes: unknown,
    unused_disks: unknown,
    ipv4_addresses: unknown,
    ipv6_addresses: unknown,
  };
}

/**
 * The plan for a VM that exists. A computed value stays known unless the change can affect it, and that depends on
 * the configuration and the prior state alone, so the plan made during apply agrees with this one.
 */
export function planUpdate(config: VmPlan, prior: VmState, memory: VmPrivate, ownership: Ownership): VmPlan {
  const migrates = isMigrating(config, prior, memory);
  const becomesTemplate = config.template !== null && config.template !== false && prior.template !== true;
  const context = contextOf(
    { plan: config, state: prior, ownership, subject: "" },
    { renamesVolumes: migrates || becomesTemplate },
  );
  // A map that is not known yet may claim the slot of the cloud-init drive.
  const contested = isUnknown(config.disk) || isUnknown(config.cdrom) ? [prior.initialization?.interface ?? ""] : [];
  const blocks = planBlocks(config, prior, {
    ...context,
    claimedSlots: new Set([...context.claimedSlots, ...contested]),
  });

  const changed = BLOCK_NAMES.filter((name) => !deepEqual(blocks[name], prior[name]));
  const changes = (...names: BlockName[]): boolean => names.some((name) => changed.includes(name));
  const deletes =
    isUnknown(config.delete) || (config.delete ?? []).some((key) => !isDefined(key) || !prior.delete?.includes(key));
  const { debts } = memory;

  const owesStart = debts.includes("start") && config.power_state === null;
  const power_state = config.power_state ?? (owesStart ? unknown : prior.power_state);
  const switches = power_state !== prior.power_state;
  const reachesGuest = deletes || migrates || changed.some((name) => !INERT.includes(name));
  const mayRestart =
    config.reboot_after_update !== null &&
    config.reboot_after_update !== false &&
    prior.status === "running" &&
    (reachesGuest || debts.length > 0 || (changed.length > 0 && prior.pending_changes?.length !== 0));
  const movesAddresses = switches || mayRestart || deletes || changes("network_device");

  // A device whose removal is pending may be put back, into the boot order too.
  const mayRevive = prior.pending_changes?.length !== 0 && changes("disk", "network_device");
  const frees =
    config.delete_removed_disks !== null &&
    config.delete_removed_disks !== false &&
    memory.doomed.some((volume) => prior.unused_disks?.includes(volume));
  const losesDevice =
    deletes || mayRevive || changes("cdrom") || losesSlot(blocks, prior) || !deepEqual(slotOf(blocks), slotOf(prior));
  const losesDisk =
    frees || deletes || migrates || losesSlot(blocks, prior, ["disk"]) || changes("efi_disk", "tpm_state");
  const unless = <T>(isAffected: boolean, value: T): T | Unknown => (isAffected ? unknown : value);
  // In opt-in ownership an omitted setting is null, whatever Proxmox does to it.
  const isFollowed = (name: "boot_order" | "machine"): boolean => ownership === "full" && config[name] === null;

  return {
    ...config,
    ...blocks,
    ...(isFollowed("boot_order") && { boot_order: unless(losesDevice, prior.boot_order) }),
    ...(isFollowed("machine") && { machine: unless(changes("operating_system"), prior.machine) }),
    id: config.id ?? prior.id,
    pool_id: config.pool_id ?? prior.pool_id,
    power_state,
    current_node: migrates ? unless(isUnknown(config.keep_on_node), config.node_name) : prior.current_node,
    status: unless(switches, prior.status),
    vmgenid: prior.vmgenid,
    pending_changes: unless(switches || mayRestart || reachesGuest || debts.length > 0, prior.pending_changes),
    // A stop or a restart completes the removals that were pending.
    unused_disks: unless(
      losesDisk || ((switches || mayRestart) && prior.pending_changes?.length !== 0),
      prior.unused_disks,
    ),
    ipv4_addresses: unless(movesAddresses, prior.ipv4_addresses),
    ipv6_addresses: unless(movesAddresses, prior.ipv6_addresses),
  };
}

function isMigrating(config: VmPlan, prior: VmState, memory: VmPrivate): boolean {
  if (config.node_name === prior.current_node) return false;
  if (config.keep_on_node !== false || isUnknown(config.node_name)) return true;
  // While the VM was pinned, a refresh overwrote node_name. What the user last wrote is in the private state.
  const written = prior.keep_on_node === false ? prior.node_name : (memory.node ?? config.node_name);
  return config.node_name !== written;
}

type Blocks = Pick<VmPlan, BlockName>;
type DeviceMap = "disk" | "network_device" | "usb" | "hostpci";

function slotOf({ initialization }: Blocks): unknown {
  return isDefined(initialization) ? initialization.interface : initialization;
}

function losesSlot(
  plan: Blocks,
  prior: VmState,
  names: DeviceMap[] = ["disk", "network_device", "usb", "hostpci"],
): boolean {
  const isLost = (name: DeviceMap): boolean => {
    const slots = plan[name];
    return isUnknown(slots) || Object.keys(prior[name] ?? {}).some((slot) => slots === null || !(slot in slots));
  };
  return names.some(isLost) || takesUnused(plan, prior);
}

/** Whether a slot is given an existing volume, which may be an unused one and may displace another. */
function takesUnused({ disk }: Blocks, prior: VmState): boolean {
  return Object.entries(isDefined(disk) ? disk : {}).some(
    ([slot, value]) =>
      isUnknown(value) ||
      (value.existing_volume !== null && value.existing_volume !== prior.disk?.[slot]?.existing_volume),
  );
}
