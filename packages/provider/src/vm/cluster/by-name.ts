import type { Path } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { isPveError, type VmSummary } from "@terramox/pve-client";
import type { Operation } from "./operation.js";

export interface NamedVm extends VmSummary {
  readonly node: string;
}

/** The VMs of a name, from the nodes' own lists: the cluster's list shows a new name only some seconds later. */
export async function vmsNamed(
  { directory, signal }: Operation,
  name: string,
  onlyNode: string | null,
): Promise<NamedVm[]> {
  const guests =
    onlyNode === null ? [...(await directory.guests(signal)).values()].filter(({ type }) => type === "qemu") : [];
  const nodes = onlyNode === null ? new Set(guests.map(({ node }) => node)) : [onlyNode];
  const silent: string[] = [];
  const lists = [...nodes].map(async (node): Promise<NamedVm[]> => {
    try {
      return [...(await directory.nodeVms(node, signal)).values()].map((vm) => ({ ...vm, node }));
    } catch (error) {
      // A node that is down must not hide a namesake, so its last known VMs count.
      if (onlyNode !== null || !isPveError(error, "node_unreachable")) throw error;
      silent.push(node);
      return guests.filter((guest) => guest.node === node);
    }
  });
  const named = (await Promise.all(lists)).flat().filter((vm) => vm.name === name);
  if (named.length > 0 || silent.length === 0) return named.sort((a, b) => a.vmid - b.vmid);
  throw new ProviderError(`No VM named ${name} was found`, {
    detail: `It may be on ${silent.sort().join(" or ")}, which does not answer.`,
  });
}

export function onlyOne(vms: readonly NamedVm[], name: string, path: Path): NamedVm {
  const [vm, ...others] = vms;
  if (vm === undefined) {
    throw new ProviderError(`No VM is named ${name}`, {
      detail: "Lists leave out VMs on which the credentials lack VM.Audit.",
      path,
    });
  }
  if (others.length === 0) return vm;
  const list = vms.map(({ vmid, node }) => `${vmid} on ${node}`).join(", ");
  throw new ProviderError(`Several VMs are named ${name}`, {
    detail: `They are ${list}. Give the ID of the one that you mean.`,
    path,
  });
}
