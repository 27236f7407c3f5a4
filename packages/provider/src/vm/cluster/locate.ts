import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { explain } from "../../connection/explain.js";
import type { LiveVm, Reading } from "../model/live.js";
import { bearsMarks, type Marks } from "../model/private.js";
import type { Operation } from "./operation.js";
import { Patience } from "./patience.js";

/** How often a VM may slip away between the list and the read before we give up. */
const LOOKS = 5;

const STATE_RM =
  "Nothing was touched. If the VM that Terraform managed is gone, take it out of the state with `terraform state rm`.";

/**
 * Reads a VM wherever it is. Undefined only once Proxmox has confirmed that the ID is free: a 403, a list without it
 * and a node that does not answer all say nothing of that, and throw.
 */
export async function locate(
  operation: Operation,
  id: number,
  guess: string | null | undefined,
): Promise<Reading | undefined> {
  const { client, directory, signal } = operation;
  const patience = new Patience(signal);
  let node = guess ?? directory.lastNode.get(id);
  let refusal: unknown;

  for (let look = 0; look < LOOKS; look++) {
    if (node !== undefined) {
      try {
        const reading = await client.vm(node, id).pending({ signal });
        directory.lastNode.set(id, node);
        return { ...reading, node, id };
      } catch (error) {
        if (!isPveError(error, "vm_not_found", "forbidden", "node_unreachable")) throw error;
        refusal = error;
      }
    }

    const guest = (await client.cluster.guests({ signal })).find(({ vmid }) => vmid === id);
    if (guest === undefined) {
      if (await client.cluster.isIdFree(id, { signal })) return undefined;
      if (look > 0) throw invisible(id, refusal);
    } else if (guest.type !== "qemu") {
      throw new ProviderError(`ID ${id} belongs to a container`, {
        detail: `This provider manages only virtual machines. ${STATE_RM}`,
      });
    } else if (guest.node === node) {
      if (!isPveError(refusal, "vm_not_found")) throw refusal;
      await patience.wait(refusal);
    }
    node = guest?.node;
  }
  throw refusal;
}

function invisible(id: number, refusal: unknown): ProviderError {
  const detail = `The ID is in use, but these credentials may not see it. They need VM.Audit on /vms/${id}, or on a pool that the VM is in.`;
  return new ProviderError(`VM ${id} is not visible`, {
    detail: isPveError(refusal, "forbidden") ? `${detail}\n\n${explain(refusal)}` : detail,
  });
}

/** Throws if the ID has passed to another VM. */
export function checkMarks(vm: Reading, marks: Marks): void {
  if (bearsMarks(vm, marks)) return;
  const name = vm.config.name === undefined ? "" : `, named ${vm.config.name},`;
  throw new ProviderError(`ID ${vm.id} now belongs to another VM`, {
    detail: `The VM on ${vm.node}${name} has neither the SMBIOS UUID nor the generation ID of the one in the state. ${STATE_RM} To manage this one, import it.`,
  });
}

/** Reads the VM that bears `marks`, or throws. */
export async function find(operation: Operation, id: number, guess: string | null, marks: Marks): Promise<Reading> {
  const vm = await locate(operation, id, guess);
  if (vm === undefined)
    throw new ProviderError(`VM ${id} no longer exists`, {
      detail: "It was destroyed after the plan was made. Make a new plan.",
    });
  checkMarks(vm, marks);
  return vm;
}

export async function withStatus({ client, signal }: Operation, vm: Reading): Promise<LiveVm> {
  return { ...vm, isRunning: (await client.vm(vm.node, vm.id).status({ signal })).status === "running" };
}

export function lockedBy({ id, config }: Reading): string {
  return `VM ${id} is locked (${config.lock}). The provider never breaks a lock. If no such task is running, "qm unlock ${id}" on the node removes it.`;
}

/** That lock does not pass by itself, and breaking it would spoil the saved memory. */
export function hibernated({ id }: Reading): ProviderError {
  const detail = "Proxmox changes nothing on it until it is resumed. Start it, and try again.";
  return new ProviderError(`VM ${id} is hibernated`, { detail });
}

const CHANGING = /^(qm(config|create|move|template|destroy|start|stop|shutdown|igrate)|resize)$/;

/** After a lost answer: waits for the task that the request may have started. Its outcome shows in the next read. */
export async function settle({ client, signal }: Operation, node: string, id: number): Promise<void> {
  try {
    for (const { upid, type } of await client.node(node).tasks({ vmid: id, source: "active", signal })) {
      if (CHANGING.test(type)) await client.task(upid).wait({ signal });
    }
  } catch (error) {
    if (signal.aborted) throw error;
  }
}
