import { isPveError } from "@terramox/pve-client";
import { parseVolumeId } from "@terramox/pve-client/config";
import { drivesOf, type Reading } from "../model/live.js";
import type { Operation } from "./operation.js";

/**
 * Why some of a VM's volumes must not be freed, if another VM has one attached or may have. Proxmox does not check
 * that. It costs a request for each VM that can reach them.
 */
export async function objectionToFreeing(
  { client, signal }: Operation,
  vm: Reading,
  volumes: readonly string[],
): Promise<string | undefined> {
  if (volumes.length === 0) return undefined;
  const storages = await client.node(vm.node).storages({ signal });
  const areLocal = volumes
    .map(parseVolumeId)
    .every((id) => storages.some((storage) => id?.kind === "volume" && storage.id === id.storage && !storage.isShared));
  const others = (await client.cluster.guests({ signal })).filter(
    ({ type, vmid, node }) => type === "qemu" && vmid !== vm.id && (node === vm.node || !areLocal),
  );

  const objections = others.map(async ({ vmid, node }) => {
    try {
      const { config, current } = await client.vm(node, vmid).pending({ signal });
      const [slot, drive] =
        [...drivesOf(config), ...drivesOf(current)].find(([, { file }]) => volumes.includes(file)) ?? [];
      return (
        drive &&
        `That would free ${drive.file}, which VM ${vmid} uses as ${slot}. Detach it there first, or move it to that VM.`
      );
    } catch (error) {
      if (isPveError(error, "vm_not_found")) return undefined;
      if (!isPveError(error, "node_unreachable")) throw error;
      throw new Error(
        `Node ${node} does not answer whether VM ${vmid} uses one of ${volumes.join(", ")}, so none was freed.`,
        { cause: error },
      );
    }
  });
  return (await Promise.all(objections)).find((objection) => objection !== undefined);
}
