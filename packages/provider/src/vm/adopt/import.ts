import { ProviderError, type PartialState } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { explain } from "../../connection/explain.js";
import { failure, type Operation } from "../cluster/operation.js";
import { drivesOf, type Reading } from "../model/live.js";
import type { VmAttributes } from "../model/schema.js";
import { lookUp } from "../workflows/read.js";

/** Checks that `id` is a VM that can be read, and gives the state that the next refresh fills. */
export async function importVm(operation: Operation, id: number, node?: string): Promise<PartialState<VmAttributes>> {
  const vm = await findExisting(operation, id).catch((error: unknown) => {
    if (!isPveError(error, "node_unreachable")) throw failure(`Unable to import VM ${id}`, error);
    const detail = `Only its node can give a VM's configuration. Import it once the node is back.\n\n${explain(error)}`;
    throw new ProviderError(`The node of VM ${id} does not answer`, { detail, cause: error });
  });
  if (node !== undefined && node !== vm.node) {
    operation.diagnostics.warning(`VM ${id} is on ${vm.node}, not on ${node}`, "It is imported from where it is.");
  }
  warnOfForeignDisks(operation, vm);
  return { id, node_name: vm.node };
}

/** For a VM that no state holds yet. Throws if the ID is free or a container's. */
export async function findExisting(operation: Operation, id: number): Promise<Reading> {
  const listed = (await operation.directory.guests(operation.signal)).get(id);
  if (listed !== undefined && listed.type !== "qemu") {
    throw new ProviderError(`ID ${id} belongs to a container`, {
      detail: `It is an LXC container on ${listed.node}. This provider manages only virtual machines.`,
    });
  }
  const vm = await lookUp(operation, id, null);
  if (vm !== undefined) return vm;
  throw new ProviderError(`There is no VM ${id}`, {
    detail: "No node of the cluster has it. Check the ID, and that the provider's endpoint is the right cluster.",
  });
}

function warnOfForeignDisks({ diagnostics }: Operation, { id, config }: Reading): void {
  const foreign = drivesOf(config)
    .filter(([slot]) => !/^(efidisk|tpmstate)/.test(slot))
    .filter(([, { kind, ownerId }]) => kind === "disk" && (ownerId ?? id) !== id)
    .map(([slot, { file }]) => `${slot} (${file})`);
  if (foreign.length === 0) return;
  diagnostics.warning(
    `VM ${id} has disks of another VM ID`,
    `${foreign.join(", ")} will stay attached, and out of the state. To manage such a disk, name its volume in existing_volume.`,
  );
}
