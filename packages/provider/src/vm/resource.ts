import { number } from "@terramox/attribute";
import type { CreateContext, ResourceDefinition } from "@terramox/framework";
import type { Ownership } from "@terramox/vm-subblocks";
import type { Connection } from "../connection/index.js";
import { tidyConfig } from "./adopt/generated-config.js";
import { importVm } from "./adopt/import.js";
import { unmask } from "./adopt/masked-password.js";
import { takeOver } from "./adopt/take-over.js";
import { toOperation } from "./cluster/operation.js";
import { parseImportId } from "./import-id.js";
import { loadPrivate, privateSchema } from "./model/private.js";
import { vmIdValidators, type VmAttributes } from "./model/schema.js";
import { toWanted } from "./model/wanted.js";
import { warnOfDestroy } from "./plan/disk-warnings.js";
import { planExistingVm, planNewVm } from "./plan/plan.js";
import { validateVm } from "./plan/validate.js";
import { update, type Apply } from "./workflows/apply.js";
import { create } from "./workflows/create.js";
import { destroy } from "./workflows/destroy.js";
import { refresh } from "./workflows/read.js";

const identitySchema = () => ({
  id: number({ required: true, validators: vmIdValidators, description: "The VM ID, which is unique in a cluster." }),
});

export type VmDefinition = ResourceDefinition<
  Connection,
  VmAttributes,
  ReturnType<typeof identitySchema>,
  typeof privateSchema
>;

/** The whole life of a VM. The two resources differ in their ownership, and in the attributes that only a clone has. */
export function defineVm(ownership: Ownership, schema: VmAttributes, description: string): VmDefinition {
  function toApply(context: CreateContext<Connection, VmAttributes, typeof privateSchema>): Apply {
    const { plan, config, privateState, save } = context;
    const mustRun = config.power_state === "running";
    return { ...toOperation(context), plan, wanted: toWanted(plan, config), mustRun, ownership, privateState, save };
  }

  return {
    description,
    schema,
    privateState: privateSchema,
    identity: { schema: identitySchema(), from: ({ id }) => ({ id: id ?? undefined }) },
    validate: ({ config, diagnostics }) => validateVm(config, diagnostics),

    async plan(context) {
      const { data, diagnostics, privateState } = context;
      if (context.action === "delete") return warnOfDestroy(context.prior, diagnostics);
      const planning = { ownership, diagnostics, operation: data && toOperation({ ...context, data }) };
      if (context.prior === null) return { plan: planNewVm(planning, context.config) };
      return planExistingVm(planning, context.config, unmask(context.prior, context.config), loadPrivate(privateState));
    },

    create: (context) => create(toApply(context)),
    read: (context) => refresh(toOperation(context), context.prior, ownership, context.privateState),
    update: (context) => update(toApply(context), unmask(context.prior, context.plan)),
    delete: (context) => destroy(toOperation(context), context.prior, loadPrivate(context.privateState)),

    import(context) {
      if (context.id === undefined) return importVm(toOperation(context), context.identity.id);
      const { id, node } = parseImportId(context.id);
      return importVm(toOperation(context), id, node);
    },
    adopt: (context) => takeOver(context, ownership, schema),
    generateConfig: ({ config }) => tidyConfig(config),
  };
}
