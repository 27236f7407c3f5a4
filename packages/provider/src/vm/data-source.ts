import { number, string, validators } from "@terramox/attribute";
import { ProviderError, type DataSource } from "@terramox/framework";
import { provider, type Connection } from "../connection/index.js";
import { onlyOne, vmsNamed } from "./cluster/by-name.js";
import { failure, toOperation } from "./cluster/operation.js";
import { blockDataSchemas } from "./model/blocks.js";
import { observedAttributes, vmIdValidators } from "./model/schema.js";
import { observedState } from "./model/state.js";
import { lookUp, observe } from "./workflows/read.js";

export const vmDataSource = (): DataSource<Connection> =>
  provider.dataSource({
    description: "One virtual machine or template, with every block that `proxmox_vm` has.",
    schema: {
      ...blockDataSchemas(),
      ...observedAttributes(),
      id: number({ optional: true, computed: true, validators: vmIdValidators, description: "The VM ID to look for." }),
      name: string({
        optional: true,
        computed: true,
        description: "The name to look for, which only one VM may have.",
      }),
      node_name: string({ optional: true, computed: true, description: "Narrows a search by name to one node." }),
      pool_id: string({
        computed: true,
        description: "The VM's resource pool, if the credentials have `Pool.Audit` on it.",
      }),
    },
    validators: [validators.exactlyOneOf("id", "name")],

    async read(context) {
      const { name, node_name } = context.config;
      const operation = toOperation(context);
      try {
        const id =
          context.config.id ?? onlyOne(await vmsNamed(operation, name ?? "", node_name), name ?? "", ["name"]).vmid;
        const reading = await lookUp(operation, id, node_name);
        if (reading === undefined)
          throw new ProviderError(`There is no VM ${id}`, { detail: "No node of the cluster has it.", path: ["id"] });
        const state = observedState(await observe(operation, reading, null), null, "full");
        return { ...state, name: name ?? state.name, node_name: node_name ?? state.node_name };
      } catch (error) {
        throw failure(`Unable to read VM ${context.config.id ?? name}`, error);
      }
    },
  });
