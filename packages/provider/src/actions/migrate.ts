import { map, string, types, validators } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { provider } from "../connection/index.js";
import { checkBorrowers } from "../vm/cluster/borrowers.js";
import type { Operation } from "../vm/cluster/operation.js";
import { drivesOf, type Reading } from "../vm/model/live.js";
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
          await checkStorages(operation, vm, [...storages.keys()]);
          await checkBorrowers(operation, vm, { migrates: true });
          progress(`Migrating VM ${vm.id} from ${vm.node} to ${node_name}`);
          target.note(await migrateVm(operation, vm, node_name, storages, { onLog: progress }));
        }
        progress(`VM ${vm.id} is on ${node_name}`);
      }),
    );
  },
});

/** Proxmox passes over a storage that it does not know, so a slip in its name would leave the disks unmapped. */
async function checkStorages({ client, signal }: Operation, vm: Reading, names: readonly string[]): Promise<void> {
  const idle = names.filter((name) => !drivesOf(vm.config).some(([, { storage }]) => storage === name));
  if (idle.length === 0) return;
  const known = await client.node(vm.node).storages({ signal });
  const stray = idle.find((name) => !known.some(({ id }) => id === name));
  if (stray === undefined) return;
  const detail = `VM ${vm.id} has no drive on it, and these credentials see no such storage. The VM was left as it is.`;
  throw new ProviderError(`There is no storage ${stray}`, { detail, path: ["datastores"] });
}
