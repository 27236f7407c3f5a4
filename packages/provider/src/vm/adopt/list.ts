import type { ListItem, ListResource } from "@terramox/framework";
import { provider, type Connection } from "../../connection/index.js";
import { findVms, vmFilters, type FoundVm } from "../../data-sources/find-vms.js";
import { locate } from "../cluster/locate.js";
import { failure, toOperation, type Operation } from "../cluster/operation.js";
import { lastSeen } from "../model/addresses.js";
import type { VmAttributes } from "../model/schema.js";
import { observedState } from "../model/state.js";
import { vmResource } from "../resources.js";
import { inOrder } from "./in-order.js";

/** How many VMs are read at a time. */
const READ_AHEAD = 8;

type Item = ListItem<VmAttributes>;

/** Finds VMs for `terraform query`. */
export const vmList = (): ListResource<Connection> =>
  provider.listResource({
    resource: vmResource(),
    description:
      "The VMs and templates that match every filter that is given, by ID. Containers are left out, " +
      "and so are VMs on which the credentials lack `VM.Audit`. Needs Terraform 1.14.",
    schema: vmFilters,

    async *list(context) {
      const { includeState, limit, diagnostics } = context;
      const operation = toOperation(context);
      const matches = await findVms(context);
      const isOutOfReach = ({ status }: FoundVm): boolean => includeState && status === "unknown";
      const leftOut = matches.filter(isOutOfReach).map(({ id }) => id);
      if (leftOut.length > 0) {
        const detail = `Only a VM's own node can give its configuration, and that of these does not answer: ${leftOut.join(", ")}.`;
        diagnostics.warning("Some VMs are left out", detail);
      }
      const vms = matches.filter((vm) => !isOutOfReach(vm));
      if (vms.length > limit) {
        diagnostics.warning(
          `Only ${limit} of ${vms.length} VMs are listed`,
          "Raise the list block's limit to get all.",
        );
      }
      const toItem = async (vm: FoundVm) => (includeState ? read(operation, vm) : itemOf(vm, { id: vm.id }));
      for await (const item of inOrder(vms.slice(0, limit), READ_AHEAD, toItem)) if (item !== undefined) yield item;
    },
  });

/** One request. The guest agent is not asked, so there are no addresses. Undefined if the VM has just been destroyed. */
async function read(operation: Operation, found: FoundVm): Promise<Item | undefined> {
  const reading = await locate(operation, found.id, found.node_name).catch((error: unknown) => {
    throw failure(`Unable to read VM ${found.id}`, error);
  });
  if (reading === undefined) return undefined;
  const vm = { ...reading, isRunning: found.status === "running" };
  const state = observedState({ vm, pool: found.pool_id ?? null, addresses: lastSeen(vm.config, null) }, null, "full");
  return itemOf(found, { ...state, power_state: state.status });
}

function itemOf({ id, node_name, name }: FoundVm, state: Item["state"]): Item {
  return { displayName: `${name ?? `VM ${id}`} (${node_name}/${id})`, state };
}
