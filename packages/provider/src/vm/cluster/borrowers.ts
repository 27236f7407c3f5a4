import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { parseVolumeId } from "@terramox/pve-client/config";
import { drivesOf, ownDisks, spareVolumes, type Reading } from "../model/live.js";
import type { Operation } from "./operation.js";

/** Another VM that has one of a VM's volumes attached, or whose node does not say. Proxmox never checks that. */
type Borrower = { readonly vmid: number; readonly node: string } & (
  { readonly slot: string; readonly volume: string } | { readonly silence: Error }
);

const GIVE_BACK = "Detach it there first, or move it to that VM.";

/** Why some of a VM's volumes must not be freed, if another VM has one attached or may have. */
export async function objectionToFreeing(
  operation: Operation,
  vm: Reading,
  volumes: readonly string[],
): Promise<string | undefined> {
  if (volumes.length === 0) return undefined;
  const [borrower] = await borrowersOf(operation, vm, volumes, await localTest(operation, vm));
  if (borrower === undefined) return undefined;
  const { vmid, node } = borrower;
  if ("slot" in borrower)
    return `That would free ${borrower.volume}, which VM ${vmid} uses as ${borrower.slot}. ${GIVE_BACK}`;
  throw new Error(
    `Node ${node} does not answer whether VM ${vmid} uses one of ${volumes.join(", ")}, so none was freed.`,
    { cause: borrower.silence },
  );
}

/**
 * Refuses to take a volume from under another VM: one that gets a new name, or a local one that migrates. The data
 * outlives either, so a node that is down is no obstacle.
 */
export async function checkBorrowers(
  operation: Operation,
  vm: Reading,
  { renamed = [], migrates }: { readonly renamed?: readonly string[]; readonly migrates: boolean },
): Promise<void> {
  const own = [...ownDisks(vm), ...spareVolumes(vm)];
  if (own.length === 0 || (renamed.length === 0 && !migrates)) return;
  const isLocal = await localTest(operation, vm);
  const leaving = own.filter((volume) => renamed.includes(volume) || (migrates && isLocal(volume)));
  if (leaving.length === 0) return;
  const borrower = (await borrowersOf(operation, vm, leaving, isLocal)).find((each) => "slot" in each);
  if (borrower === undefined) return;
  throw new ProviderError(`A disk of VM ${vm.id} is attached to VM ${borrower.vmid}`, {
    detail: `This would move or rename ${borrower.volume}, which VM ${borrower.vmid} uses as ${borrower.slot}. VM ${vm.id} was left as it is. ${GIVE_BACK}`,
  });
}

/** Tells whether a volume is known to be out of other nodes' reach. */
async function localTest({ client, signal }: Operation, vm: Reading): Promise<(volume: string) => boolean> {
  const storages = await client.node(vm.node).storages({ signal });
  return (volume) => {
    const id = parseVolumeId(volume);
    return id?.kind === "volume" && storages.some((storage) => storage.id === id.storage && !storage.isShared);
  };
}

/** Costs a request for each VM that can reach the volumes. */
async function borrowersOf(
  { client, signal }: Operation,
  vm: Reading,
  volumes: readonly string[],
  isLocal: (volume: string) => boolean,
): Promise<Borrower[]> {
  const shared = volumes.filter((volume) => !isLocal(volume));
  const others = (await client.cluster.guests({ signal })).filter(
    ({ type, vmid }) => type === "qemu" && vmid !== vm.id,
  );

  const found = others.map(async ({ vmid, node }): Promise<Borrower[]> => {
    const inReach = node === vm.node ? volumes : shared;
    if (inReach.length === 0) return [];
    try {
      const { config, current } = await client.vm(node, vmid).pending({ signal });
      return [...drivesOf(config), ...drivesOf(current)].flatMap(([slot, { file }]) =>
        inReach.includes(file) ? { vmid, node, slot, volume: file } : [],
      );
    } catch (error) {
      if (isPveError(error, "vm_not_found")) return [];
      if (isPveError(error, "node_unreachable")) return [{ vmid, node, silence: error }];
      throw error;
    }
  });
  return (await Promise.all(found)).flat();
}
