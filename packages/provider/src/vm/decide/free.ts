import { ConfigBody, parseProperties } from "@terramox/pve-client/config";
import { namedVolumes } from "../model/wanted.js";
import { isOn } from "../model/live.js";
import { migrationTarget } from "./placement.js";
import { write, type Situation, type Step } from "./step.js";

/**
 * Frees the volumes of removed disks, once they are detached. Proxmox's `force` would do both at once, but it frees even
 * a volume that the same request attaches elsewhere, and when it has to wait for a restart it cannot be seen.
 */
export function free({ plan, vm, progress }: Situation): Step[] {
  if (plan.delete_removed_disks !== true || isOn(vm.config, "protection")) return [];
  return Object.entries(vm.config).flatMap(([key, line]) => {
    const volume = key.startsWith("unused") ? parseProperties(key, line).get("file") : undefined;
    if (volume === undefined || !progress.doomed.has(volume) || namedVolumes(plan).includes(volume)) return [];
    return write(
      "free",
      new ConfigBody().appendDelete(key),
      new Map([[key, ["delete_removed_disks"]]]),
      new Map([[key, volume]]),
    );
  });
}

/** A migration may renumber volumes, after which a name no longer tells which one was removed. */
export function freeBeforeMigration(situation: Situation): Step[] {
  return migrationTarget(situation) === undefined ? [] : free(situation);
}
