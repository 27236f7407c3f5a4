import { isPveError, type TaskResult } from "@terramox/pve-client";
import { parseProperties } from "@terramox/pve-client/config";
import { locate } from "../cluster/locate.js";
import type { Operation } from "../cluster/operation.js";
import { Patience } from "../cluster/patience.js";
import type { Reading } from "../model/live.js";

/** Such a task only files a request with the HA manager, and ends before anything has happened. */
export const isHaRequest = ({ type }: TaskResult): boolean => type.startsWith("ha");

export async function start(operation: Operation, vm: Reading): Promise<TaskResult | undefined> {
  try {
    const task = await operation.client.vm(vm.node, vm.id).start({ signal: operation.signal });
    if (isHaRequest(task)) await awaitStatus(operation, vm, "running");
    return task;
  } catch (error) {
    if (isPveError(error, "vm_running")) return undefined;
    throw error;
  }
}

/** The seconds that the guest gets to shut down: its own `startup` delay, else `usual`, and half the time limit at most. */
export function graceSeconds({ config }: Reading, usual: number, limitMs: number | undefined): number {
  const wanted = Number(parseProperties("startup", config.startup).get("down")) || usual;
  return Math.max(1, Math.min(wanted, Math.floor((limitMs || Infinity) / 2000)));
}

/** Asks the guest to power off, and cuts the power after `seconds`. */
export async function shutDown(operation: Operation, vm: Reading, seconds: number): Promise<TaskResult> {
  const { client, signal } = operation;
  const task = await client.vm(vm.node, vm.id).shutdown({ timeoutSeconds: seconds, forceStop: true, signal });
  if (isHaRequest(task)) await awaitStatus(operation, vm, "stopped");
  return task;
}

/** Cuts the power, also behind a shutdown task that is stuck. HA refuses the option for that. */
export async function stop(operation: Operation, vm: Reading, isUnderHa: boolean): Promise<void> {
  const { client, signal } = operation;
  const task = await client.vm(vm.node, vm.id).stop({ ...(!isUnderHa && { overruleShutdown: true }), signal });
  if (isHaRequest(task)) await awaitStatus(operation, vm, "stopped");
}

async function awaitStatus(operation: Operation, { id, node }: Reading, wanted: "running" | "stopped"): Promise<void> {
  const { client, signal } = operation;
  let at = node;
  await new Patience(signal).until(
    `The HA manager was asked to have VM ${id} ${wanted}, and has not done so yet.`,
    async () => {
      try {
        const { status, ha } = await client.vm(at, id).status({ signal });
        if (status === wanted) return true;
        if (ha.state !== "error") return undefined;
      } catch (error) {
        // HA may move a VM before it starts it.
        if (!isPveError(error, "vm_not_found")) throw error;
        at = (await locate(operation, id, null))?.node ?? at;
        return undefined;
      }
      throw new Error(
        `The HA manager has put VM ${id} into the error state. See the tasks of ${at} for the cause, mend it, and set the HA resource to "disabled" once.`,
      );
    },
  );
}
