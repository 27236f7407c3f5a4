import { ProviderError } from "@terramox/framework";
import { isPveError, type TaskResult } from "@terramox/pve-client";
import { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import { objectionToFreeing } from "../cluster/borrowers.js";
import { find } from "../cluster/locate.js";
import type { Operation } from "../cluster/operation.js";
import type { WriteStep } from "../decide/step.js";
import type { LiveVm } from "../model/live.js";
import { marksOf } from "../model/private.js";

const UNFIT_CARD = /bridge|\bMTU\b/;

/** Sends a step's keys. What the running guest does not take stays pending, with a warning. */
export async function writeConfig(operation: Operation, step: WriteStep, live: LiveVm): Promise<TaskResult | void> {
  const { client, signal, diagnostics } = operation;
  const vm = client.vm(live.node, live.id);
  const options = { digest: live.digest, signal };
  // A plain request is cut off after 30 s, which is too short to make a volume.
  const isSlow = [...step.body.values].some(([key, line]) =>
    /:([\d.]+|cloudinit)$/.test(parseDrive(key, line)?.file ?? ""),
  );
  try {
    return await (isSlow ? vm.updateInTask(step.body, options) : vm.update(step.body, options));
  } catch (error) {
    if (!isPveError(error, "hotplug_failed")) throw error;
    const unfit = Object.entries(error.parameters).find(
      ([key, text]) => key.startsWith("net") && UNFIT_CARD.test(text),
    );
    if (unfit !== undefined) return takeBack(operation, step, live, ...unfit);
    const [key = ""] = Object.keys(error.parameters);
    const detail = `${Object.values(error.parameters).join("\n") || error.reason}\n\nThe change needs a restart.`;
    diagnostics.warning(
      `VM ${live.id} could not change ${key || "a device"} while it runs`,
      detail,
      step.origins.get(key),
    );
  }
}

/** A card that does not fit its bridge would keep the VM from starting, so it must neither stay pending nor cause a restart. */
async function takeBack(
  operation: Operation,
  step: WriteStep,
  live: LiveVm,
  key: string,
  reason: string,
): Promise<never> {
  const { client, signal } = operation;
  const { node, digest } = await find(operation, live.id, live.node, marksOf(live));
  await client.vm(node, live.id).update(new ConfigBody(), { digest, signal, revert: [key] });
  throw new ProviderError(`Unable to change ${key} of VM ${live.id}`, {
    detail: `${reason.trim()}\n\nThe VM could not start that way either, so the change was taken back. The guest may lack the card until it is changed again, or the VM restarts.`,
    path: step.origins.get(key),
  });
}

/** A volume that a snapshot or another VM still has is kept. */
export async function free(operation: Operation, step: WriteStep, live: LiveVm): Promise<TaskResult | void> {
  const { client, signal, diagnostics } = operation;
  const volumes = [...step.dooms.values()];
  const keep = (reason: string): void =>
    diagnostics.warning(`${volumes.join()} of VM ${live.id} was not freed`, `${reason}\n\nIt stays in unused_disks.`);
  const objection = await objectionToFreeing(operation, live, volumes);
  if (objection !== undefined) return keep(objection);
  try {
    return await client.vm(live.node, live.id).updateInTask(step.body, { digest: live.digest, signal });
  } catch (error) {
    if (!isPveError(error) || !error.reason.includes("still in use")) throw error;
    keep(error.reason);
  }
}
