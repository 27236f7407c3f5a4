import { isPveError, type TaskResult } from "@terramox/pve-client";
import { ConfigBody } from "@terramox/pve-client/config";
import type { Operation } from "../cluster/operation.js";
import type { Step } from "../decide/step.js";
import type { LiveVm } from "../model/live.js";
import { migrate } from "./migrate.js";
import { graceSeconds, shutDown, start } from "./power.js";
import { free, writeConfig } from "./write.js";

const SHUTDOWN_SECONDS = 60;

/** Makes one attempt at a step. Whatever changes the config carries the digest of the reading it was decided on. */
export async function perform(
  operation: Operation,
  step: Step,
  live: LiveVm,
  limitMs: number | undefined,
): Promise<TaskResult | void> {
  const { client, signal } = operation;
  const vm = client.vm(live.node, live.id);
  const guarded = { digest: live.digest, signal };
  switch (step.kind) {
    case "write":
      return step.purpose === "free" ? free(operation, step, live) : writeConfig(operation, step, live);
    case "park":
      return vm.update(new ConfigBody(), { ...guarded, revert: [step.slot] });
    case "resize":
      return vm.resize(step.slot, step.bytes, guarded);
    case "move":
      return vm.moveDisk(step.slot, { ...guarded, storage: step.storage, format: step.format, deleteSource: true });
    case "migrate":
      return migrate(operation, live, step.node, step.routes[0]).catch((error: unknown) => {
        const lacksStorage =
          isPveError(error) && /is not available on node/.test([error.reason, ...(error.task?.log ?? [])].join());
        if (!lacksStorage || step.routes[1] === undefined) throw error;
        return migrate(operation, live, step.node, step.routes[1]);
      });
    case "shut-down":
      return shutDown(operation, live, graceSeconds(live, SHUTDOWN_SECONDS, limitMs));
    case "start":
      return start(operation, live);
    case "regenerate-cloud-init":
      return vm.regenerateCloudInit({ signal });
    case "convert-to-template":
      return vm.convertToTemplate({ signal });
    case "pool":
      return changePool(operation, live.id, step.from, step.to);
  }
}

async function changePool({ client, signal }: Operation, id: number, from: string | null, to: string): Promise<void> {
  try {
    if (to !== "") await client.cluster.addToPool(to, id, { allowMove: from !== null, signal });
    else if (from !== null) await client.cluster.removeFromPool(from, id, { signal });
  } catch (error) {
    if (!isPveError(error) || !/is (already|not) a pool member/.test(error.reason)) throw error;
  }
}
