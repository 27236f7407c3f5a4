import type { TaskOptions, TaskResult } from "@terramox/pve-client";
import { locate } from "../cluster/locate.js";
import type { Operation } from "../cluster/operation.js";
import { Patience } from "../cluster/patience.js";
import type { LiveVm } from "../model/live.js";
import { isHaRequest } from "./power.js";

/** Moves a VM to `node`, live if it runs, and returns once it has arrived. */
export async function migrate(
  operation: Operation,
  vm: LiveVm,
  node: string,
  storages: ReadonlyMap<string, string> = new Map(),
  { onLog }: TaskOptions = {},
): Promise<TaskResult> {
  const task = await operation.client.vm(vm.node, vm.id).migrate({
    targetNode: node,
    ...(vm.isRunning && { online: true, withLocalDisks: true }),
    ...(storages.size > 0 && { targetStorage: [...storages].map((pair) => pair.join(":")).join(",") }),
    signal: operation.signal,
    onLog,
  });
  if (isHaRequest(task)) await awaitArrival(operation, vm, node, task.upid);
  return task;
}

/** The HA manager migrates in a task of its own, whose failure never reaches ours. */
async function awaitArrival(operation: Operation, vm: LiveVm, node: string, request: string): Promise<void> {
  const { client, signal } = operation;
  const requestedAt = parseInt(request.split(":")[4] ?? "", 16);
  let wasUnderWay = false;

  await new Patience(signal).until(
    `The HA manager was asked to move VM ${vm.id} to ${node}, and has not done so yet. Without Sys.Audit on ${vm.node}, a failure of its task may go unseen.`,
    async () => {
      const seen = await locate(operation, vm.id, vm.node);
      if (seen === undefined) throw new Error(`VM ${vm.id} was destroyed during its migration.`);
      if (seen.node === node) return seen.config.lock === undefined || undefined;

      const attempts = await client.node(vm.node).tasks({ vmid: vm.id, type: "qmigrate", since: requestedAt, signal });
      // Waiting for a task throws its failure, with the log that names the cause.
      for (const { upid } of attempts) await client.task(upid).wait({ signal });
      if (attempts.length > 0) return undefined;

      // Without Sys.Audit, the manager's tasks are hidden, and only its state tells.
      const status = await client
        .vm(seen.node, vm.id)
        .status({ signal })
        .catch(() => undefined);
      const isUnderWay = status === undefined || /migrate|relocate/.test(status.ha.state ?? "");
      if (wasUnderWay && !isUnderWay)
        throw new Error(`The HA manager did not move VM ${vm.id}. See the tasks of ${vm.node} for the cause.`);
      wasUnderWay = status !== undefined && isUnderWay;
      return undefined;
    },
  );
}
