import { fail, failParameters } from "../../core/errors.js";
import type { Progress } from "../../tasks/task.js";
import { hasPending } from "../config/file.js";
import { entriesOf } from "../config/values.js";
import type { Vm } from "../vm.js";
import { hotplugPending } from "./hotplug.js";
import { applyPending, dropNeedlessPending } from "./pending.js";
import { loadForUpdate, type Update } from "./prepare.js";
import { Staging } from "./staging.js";

const savedStateKeys = ["runningmachine", "runningcpu", "running-nets-host-mtu"];

/**
 * Carries out an update, under the VM's lock. Each key is written to the pending section in turn, deletions first and
 * the rest in random order, and only then is that section applied. A failure halfway leaves the earlier keys pending.
 */
export async function applyUpdate(vm: Vm, update: Update, progress: Progress): Promise<void> {
  const before = loadForUpdate(vm, update);
  const { values, nulls, deletes, reverts } = update;
  if (deletes.includes("vmstate")) {
    if (before.values.lock === "suspended") deletes.push("lock");
    deletes.push(...savedStateKeys.filter((key) => key in before.values));
  }
  deletes.push(...reverts.filter((key) => !(key in before.values) && key in before.pending));
  progress.log(`update VM ${vm.vmid}: ${describe(update)}`);

  const staging = new Staging(vm, update, before, progress);
  for (const key of deletes) await staging.delete(key);
  for (const key of vm.cluster.random.shuffled([...Object.keys(values), ...nulls].sort())) {
    const value = values[key];
    if (value !== undefined) await staging.set(key, value);
    else if (key !== "description") fail(`unable to parse value of '${key}' - got undefined value`);
  }

  const config = vm.load();
  if (dropNeedlessPending(config)) vm.save(config);
  if (!hasPending(config)) return;
  const errors = vm.running
    ? await hotplugPending(vm, config, staging.touched, progress)
    : await applyPending(vm, config, progress);
  if (Object.keys(errors).length > 0) failParameters(errors);
}

function describe({ values, params }: Update): string {
  const shown = entriesOf({ ...values, delete: params.delete, revert: params.revert }).sort();
  return shown.map(([key, value]) => `-${key} ${key === "cipassword" ? "<hidden>" : value}`).join(" ");
}
