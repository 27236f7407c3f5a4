import { bool, string, validators } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { provider } from "../connection/index.js";
import { actOn, targetAttributes } from "./target.js";

const snapshotName = validators.rule(
  "must be a letter and then 1 to 39 letters, digits, `_` or `-`, other than `current` and `pending`",
  (name: string) => /^[a-z][\w-]{1,39}$/i.test(name) && name !== "current" && name.toLowerCase() !== "pending",
);

/** Such as `terraform-20260131-235959-999`. */
function nameFor(time: Date): string {
  return `terraform-${time.toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-")}`;
}

export const snapshot = provider.action({
  description: "Takes a snapshot of a VM. Terraform does not track it, and never deletes it. Needs Terraform 1.14.",
  schema: {
    ...targetAttributes,
    name: string({
      optional: true,
      validators: [snapshotName],
      description: "A name that no snapshot of the VM has. If omitted, `terraform-` and the time in UTC.",
    }),
    description: string({ optional: true, description: "Notes on the snapshot." }),
    include_memory: bool({ optional: true, description: "Saves a running VM's memory too. Defaults to false." }),
  },

  invoke(context) {
    const { description, include_memory } = context.config;
    const name = context.config.name ?? nameFor(new Date());
    let mayBeOurs = false;

    return actOn(context, "take a snapshot of", (target) =>
      target.attempt(async ({ node, id }) => {
        const { client, signal } = target.operation;
        const vm = client.vm(node, id);
        if (!(await vm.snapshots({ signal })).some((taken) => taken.name === name)) {
          target.progress(`Taking snapshot ${name} of VM ${id}`);
          const options = { description: description ?? undefined, withMemory: include_memory ?? undefined };
          const task = await vm.createSnapshot(name, { ...options, signal, onLog: target.progress }).catch((error) => {
            mayBeOurs ||= isPveError(error, "outcome_unknown");
            throw error;
          });
          target.note(task);
        } else if (!mayBeOurs) {
          const detail = "It was left as it is. Choose another name, or omit name to get a new one each time.";
          throw new ProviderError(`VM ${id} has a snapshot ${name} already`, { detail, path: ["name"] });
        }
        target.progress(`VM ${id} has snapshot ${name}`);
      }),
    );
  },
});
