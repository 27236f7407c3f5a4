import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import type { Ownership } from "@terramox/vm-subblocks";
import { explain } from "../../connection/explain.js";
import { checkMarks, locate } from "../cluster/locate.js";
import { failure, type Operation } from "../cluster/operation.js";
import type { Addresses } from "../model/addresses.js";
import { stillDetached } from "../model/detached.js";
import type { Reading } from "../model/live.js";
import { loadPrivate, openDebts, storeDoomed, storePrivate, type VmPrivateState } from "../model/private.js";
import type { VmState } from "../model/schema.js";
import { toState, type Observation } from "../model/state.js";
import { readAddresses } from "../run/guest.js";
import { identify } from "./birth.js";

/** Reads a VM where the shared list has it. That is the one request that each VM costs, but for its agent. */
export async function lookUp(operation: Operation, id: number, guess: string | null): Promise<Reading | undefined> {
  const listed = (await operation.directory.guests(operation.signal)).get(id);
  return locate(operation, id, listed?.node ?? guess);
}

/** Adds what a VM's config does not tell. */
export async function observe(
  operation: Operation,
  reading: Reading,
  prior: (Addresses & Pick<VmState, "pool_id">) | null,
): Promise<Observation> {
  const { directory, signal } = operation;
  const vm = { ...reading, isRunning: await directory.isRunning(reading.node, reading.id, signal) };
  return {
    vm,
    pool: await directory.poolOf(vm.id, prior?.pool_id ?? null, signal),
    addresses: await readAddresses(operation, vm, prior),
  };
}

/** Null only if Proxmox has confirmed that the VM is gone. */
export async function refresh(
  operation: Operation,
  prior: VmState,
  ownership: Ownership,
  privateState: VmPrivateState,
): Promise<VmState | null> {
  const id = prior.id ?? 0;
  const { marks, birth, debts, doomed, detached } = loadPrivate(privateState);
  // An import or a move leaves a state that has only the ID, and the first read takes in the whole VM.
  const isAdopted = prior.current_node === null;
  try {
    const reading =
      birth === undefined
        ? await lookUp(operation, id, prior.current_node ?? prior.node_name)
        : await identify(operation, id, birth);
    if (reading === "unfinished") return prior;
    if (reading === undefined) return null;
    checkMarks(reading, marks);
    const observation = await observe(operation, reading, prior);
    storePrivate(privateState, observation.vm, openDebts(observation.vm, debts));
    // A migration may have given the name to another volume.
    storeDoomed(privateState, reading, reading.node === prior.current_node ? doomed : []);
    const strays = stillDetached(detached, prior, reading);
    privateState.set("detached", Object.keys(strays).length > 0 ? strays : undefined);
    return toState(observation, prior, isAdopted ? "full" : ownership);
  } catch (error) {
    if (!isPveError(error, "node_unreachable")) throw failure(`Unable to read VM ${id}`, error);
    const summary = `The node of VM ${id} does not answer`;
    if (isAdopted) throw new ProviderError(summary, { detail: explain(error), cause: error });
    operation.diagnostics.warning(summary, `The VM stays in the state as it was last seen.\n\n${explain(error)}`);
    return prior;
  }
}
