import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { objectionToFreeing } from "../cluster/borrowers.js";
import { checkMarks, locate, lockedBy, settle } from "../cluster/locate.js";
import { failure, type Operation } from "../cluster/operation.js";
import { Patience } from "../cluster/patience.js";
import { isOn, spareVolumes, type Reading } from "../model/live.js";
import { bearsMarks, marksOf, type Marks, type VmPrivate } from "../model/private.js";
import type { VmState } from "../model/schema.js";
import { graceSeconds, shutDown, stop } from "../run/power.js";
import { Retry } from "../run/retry.js";
import { limitOf } from "./apply.js";
import { identify } from "./birth.js";

const SHUTDOWN_SECONDS = 30;

/** Returns only once the VM is gone. */
export async function destroy(operation: Operation, prior: VmState, memory: VmPrivate): Promise<void> {
  const id = prior.id ?? 0;
  const { signal } = operation;
  const [retry, patience] = [new Retry(signal), new Patience(signal)];
  // Terraform withholds the private state when it replaces a tainted object.
  let marks: Marks =
    (memory.marks.uuid ?? memory.marks.vmgenid)
      ? memory.marks
      : { vmgenid: prior.vmgenid?.includes("-") ? prior.vmgenid.toLowerCase() : undefined };
  // Of a VM whose making was not seen to end, the name is then all that is left to know it by.
  const isUnseen = prior.status === null && prior.current_node !== null;
  let birth = memory.birth ?? (isUnseen && prior.name ? { name: prior.name } : undefined);
  let mayBeGone = false;
  let lock: string | undefined;

  try {
    for (;;) {
      const vm =
        birth === undefined ? await locate(operation, id, prior.current_node) : await identify(operation, id, birth);
      if (vm === "unfinished") await patience.wait(`VM ${id} is still being made.`);
      // After a lost answer, a VM that has taken the ID since proves that ours is gone.
      else if (vm === undefined || (mayBeGone && !bearsMarks(vm, marks))) return;
      else {
        checkMarks(vm, marks);
        [marks, birth] = [marksOf(vm), undefined];
        lock = vm.config.lock === undefined || vm.config.lock === "suspended" ? undefined : lockedBy(vm);
        if (lock !== undefined) await patience.wait(lock);
        else {
          try {
            return await remove(operation, vm, prior);
          } catch (error) {
            await retry.after(error, isPveError(error, "vm_running"));
            mayBeGone ||= isPveError(error, "outcome_unknown", "vm_not_found");
            if (isPveError(error, "outcome_unknown")) await settle(operation, vm.node, id);
          }
        }
      }
    }
  } catch (error) {
    throw failure(`Unable to destroy VM ${id}`, signal.aborted && lock !== undefined ? patience.giveUp(lock) : error);
  } finally {
    operation.directory.forget();
  }
}

/** Whatever would make the destroy fail is checked before the VM is stopped for it. */
async function remove(operation: Operation, live: Reading, prior: VmState): Promise<void> {
  const { client, signal, diagnostics } = operation;
  const vm = client.vm(live.node, live.id);
  const purge = prior.purge_on_destroy ?? true;
  if (isOn(live.config, "protection"))
    throw refusal(live, "It is protected. Set protection = false and apply that first.");
  const objection = await objectionToFreeing(operation, live, spareVolumes(live));
  if (objection !== undefined) throw refusal(live, objection);
  const { status, ha } = await vm.status({ signal });
  if (ha.isManaged && !purge)
    throw refusal(live, "It is an HA resource. Take it out of HA first, or set purge_on_destroy = true.");

  // Neither a stop nor a destroy takes a digest, so each directly follows a reading that shows the VM to be ours.
  async function isStillThere(): Promise<boolean> {
    const seen = await locate(operation, live.id, live.node);
    if (seen !== undefined) checkMarks(seen, marksOf(live));
    return seen !== undefined;
  }

  let isRunning = status === "running";
  if (isRunning && prior.stop_on_destroy !== true && (await isStillThere())) {
    try {
      await shutDown(operation, live, graceSeconds(live, SHUTDOWN_SECONDS, limitOf(prior, "delete")));
      isRunning = false;
    } catch (error) {
      // Another shutdown that the guest ignores holds the VM's lock.
      if (!isPveError(error, "lock_timeout", "task_failed")) throw error;
    }
  }
  if (isRunning && (await isStillThere())) await stop(operation, live, ha.isManaged);
  if (!(await isStillThere())) return;

  const { warnings } = await vm.destroy({
    purge,
    destroyUnreferencedDisks: prior.delete_unreferenced_disks_on_destroy ?? false,
    signal,
  });
  if (warnings.length > 0) diagnostics.warning(`Proxmox warned when it destroyed VM ${live.id}`, warnings.join("\n"));
}

function refusal({ id }: Reading, detail: string): ProviderError {
  return new ProviderError(`Unable to destroy VM ${id}`, { detail });
}
