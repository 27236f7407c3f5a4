import { map, string, types, validators } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { provider } from "../connection/index.js";
import { migrate as migrateVm } from "../vm/run/migrate.js";
import { actOn, targetAttributes } from "./target.js";

const storagePairs = validators.rule("must map names of storages to names of storages", (pairs: object) =>
  Object.entries(pairs)
    .flat()
    .every((name) => typeof name !== "string" || /^[a-z][\w.-]*$/i.test(name)),
);

export const migrate = provider.action({
  description:
    "Moves a VM to another node, live if it runs, and waits until it has arrived, also under HA. A `proxmox_vm` " +
    "migrates back in its next apply unless it has `keep_on_node = false`. Needs Terraform 1.14.",
  schema: {
    ...targetAttributes,
    node_name: string({ required: true, description: "The node to move to. A VM that is there already stays." }),
    datastores: map(types.string, {
      optional: true,
      validators: [storagePairs],
      description:
        'The storage on that node for each local one, such as `{ local-lvm = "fast" }`. The same if omitted.',
    }),
  },

  invoke(context) {
    const { node_name, datastores } = context.config;
    const storages = new Map(Object.entries(datastores ?? {}));

    return actOn(context, "migrate", (target) =>
      target.attempt(async (vm) => {
        const { operation, progress } = target;
        if (vm.node !== node_name) {
          const { ha } = await operation.client.vm(vm.node, vm.id).status({ signal: operation.signal });
          if (ha.isManaged && storages.size > 0) {
            const detail = "The HA manager would ignore datastores. The VM was left as it is.";
            throw new ProviderError(`VM ${vm.id} cannot change storage under HA`, { detail, path: ["datastores"] });
          }
          progress(`Migrating VM ${vm.id} from ${vm.node} to ${node_name}`);
          target.note(await migrateVm(operation, vm, node_name, storages, { onLog: progress }));
        }
        progress(`VM ${vm.id} is on ${node_name}`);
      }),
    );
  },
});
