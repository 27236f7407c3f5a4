import { createContext, type Ownership } from "@terramox/vm-subblocks";
import type { Addresses } from "./addresses.js";
import { readBlocks } from "./blocks.js";
import { unusedVolumes, withTrueSizes, type LiveVm } from "./live.js";
import type { VmState } from "./schema.js";

/** All that was learnt of a VM. */
export interface Observation {
  readonly vm: LiveVm;
  readonly pool: string | null;
  readonly addresses: Addresses;
}

/** The part of the state that comes from Proxmox. */
// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- Inferred from the blocks.
export function observedState({ vm, pool, addresses }: Observation, prior: VmState | null, ownership: Ownership) {
  const config = withTrueSizes(vm);
  return {
    ...readBlocks(config, prior, createContext({ ownership, vmId: vm.id, live: config })),
    ...addresses,
    id: vm.id,
    node_name: vm.node,
    current_node: vm.node,
    pool_id: pool,
    status: vm.isRunning ? "running" : "stopped",
    vmgenid: config.vmgenid ?? null,
    pending_changes: vm.changes.map(({ key }) => key),
    unused_disks: unusedVolumes(config),
  };
}

/** A resource's state. What lives only in Terraform comes from `prior`, and so does every spelling that still holds. */
export function toState(observation: Observation, prior: VmState, ownership: Ownership): VmState {
  const { vm, pool } = observation;
  const observed = observedState(observation, prior, ownership);
  return {
    ...prior,
    ...observed,
    node_name: prior.keep_on_node === false ? prior.node_name : vm.node,
    pool_id: pool ?? (prior.pool_id === "" ? "" : null),
    power_state: observed.status,
    // A key that is back on the VM drops out, so that the plan deletes it again.
    ...(prior.delete && { delete: prior.delete.filter((key) => vm.config[key] === undefined) }),
  };
}
