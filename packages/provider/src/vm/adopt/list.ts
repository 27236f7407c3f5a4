import { bool, set, string, types, type Input } from "@terramox/attribute";
import { ProviderError, type ListItem } from "@terramox/framework";
import { isPveError, type Guest } from "@terramox/pve-client";
import { provider } from "../../connection/index.js";
import { locate } from "../cluster/locate.js";
import { failure, toOperation, type Operation } from "../cluster/operation.js";
import { lastSeen } from "../model/addresses.js";
import type { VmAttributes } from "../model/schema.js";
import { observedState } from "../model/state.js";
import { vmResource } from "../resources.js";
import { inOrder } from "./in-order.js";

/** How many VMs are read ahead of the one that Terraform is given. */
const READ_AHEAD = 8;

const filters = {
  node_name: string({ optional: true, description: "Only the VMs on this node." }),
  pool_id: string({ optional: true, description: 'Only this pool\'s members, or with `""` those of no pool.' }),
  tags: set(types.string, { optional: true, description: "Only the VMs with all of these tags, in any case." }),
  template: bool({ optional: true, description: "Only templates, or with `false` no templates." }),
};
type Filters = Input<typeof filters>;

export const vmList = () =>
  provider.listResource({
    resource: vmResource(),
    description:
      "The VMs and templates that match every filter that is given, by node and ID. Containers are left out, " +
      "and so are VMs on which the credentials lack `VM.Audit`. Needs Terraform 1.14.",
    schema: filters,

    async *list(context) {
      const { config, includeState, limit } = context;
      const operation = toOperation(context);
      let count = 0;
      for (const [node, placed] of await byNode(operation, config)) {
        const matches = (await upToDate(operation, node, placed, includeState)).filter((vm) => isWanted(vm, config));
        const wanted = matches.slice(0, limit - count);
        const toItem = async (vm: Guest) => (includeState ? read(operation, vm) : itemOf(vm, { id: vm.vmid }));
        for await (const item of inOrder(wanted, READ_AHEAD, toItem)) {
          if (item === undefined) continue;
          count++;
          yield item;
        }
      }
    },
  });

/** The cluster's list is current in node and pool. It would hide a misspelt one as "no matches", so those are checked. */
async function byNode({ client, signal }: Operation, { node_name, pool_id }: Filters): Promise<[string, Guest[]][]> {
  const nodes = (await client.cluster.nodes({ signal })).map(({ name }) => name).sort();
  if (node_name !== null && !nodes.includes(node_name)) {
    const detail = `Its nodes are ${nodes.join(", ")}.`;
    throw new ProviderError(`The cluster has no node ${node_name}`, { detail, path: ["node_name"] });
  }
  const guests = await (pool_id ? client.cluster.poolMembers(pool_id, { signal }) : client.cluster.guests({ signal }));
  const vms = guests
    .filter(({ type, pool }) => type === "qemu" && (pool_id !== "" || pool === undefined))
    .sort((a, b) => a.vmid - b.vmid);
  return (node_name === null ? nodes : [node_name])
    .map((node): [string, Guest[]] => [node, vms.filter((vm) => vm.node === node)])
    .filter(([, placed]) => placed.length > 0);
}

/** Names, statuses and the template flag lag in the cluster's list, and not in a node's own. */
async function upToDate(operation: Operation, node: string, vms: Guest[], includeState: boolean): Promise<Guest[]> {
  try {
    const current = await operation.directory.nodeVms(node, operation.signal);
    return vms.map((vm) => ({ ...vm, ...current.get(vm.vmid) }));
  } catch (error) {
    if (!isPveError(error, "node_unreachable")) throw error;
    const ids = vms.map(({ vmid }) => vmid).join(", ");
    const detail = includeState
      ? `Only the node can give their configuration, so these VMs are left out: ${ids}.`
      : `These VMs are matched as the cluster last saw them, and cannot be imported until it is back: ${ids}.`;
    operation.diagnostics.warning(`The node ${node} does not answer`, detail);
    return includeState ? [] : vms;
  }
}

function isWanted({ isTemplate, tags }: Guest, wanted: Filters): boolean {
  const has = new Set(tags.map((tag) => tag.toLowerCase()));
  return (
    (wanted.template ?? isTemplate) === isTemplate && (wanted.tags ?? []).every((tag) => has.has(tag.toLowerCase()))
  );
}

/** One request. The guest agent is not asked, so there are no addresses. Undefined if the VM has just been destroyed. */
async function read(operation: Operation, guest: Guest): Promise<ListItem<VmAttributes> | undefined> {
  const reading = await locate(operation, guest.vmid, guest.node).catch((error: unknown) => {
    throw failure(`Unable to read VM ${guest.vmid}`, error);
  });
  if (reading === undefined) return undefined;
  const vm = { ...reading, isRunning: guest.status === "running" };
  const state = observedState({ vm, pool: guest.pool ?? null, addresses: lastSeen(vm.config, null) }, null, "full");
  return itemOf(guest, { ...state, power_state: state.status });
}

function itemOf({ vmid, node, name }: Guest, state: ListItem<VmAttributes>["state"]): ListItem<VmAttributes> {
  return { displayName: `${name ?? `VM ${vmid}`} (${node}/${vmid})`, state };
}
