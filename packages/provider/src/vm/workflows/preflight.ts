import type { Path } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { parseProperties, parseVolumeId } from "@terramox/pve-client/config";
import { formatDiskSize, parseDiskSize } from "@terramox/vm-subblocks";
import type { Operation } from "../cluster/operation.js";
import type { LiveVm } from "../model/live.js";
import type { VmState } from "../model/schema.js";

const SNIPPETS = ["user_data_file_id", "vendor_data_file_id", "network_data_file_id", "meta_data_file_id"] as const;

/** Refuses, before anything is made, what Proxmox would take now and fail on later. What the caller may not look at passes. */
export async function checkSources(operation: Operation, plan: VmState, state: VmState | null = null): Promise<void> {
  for (const [slot, { import_from, size }] of Object.entries(plan.disk ?? {})) {
    if (import_from !== null && size !== null && state?.disk?.[slot] === undefined) {
      await checkImage(operation, plan.node_name, import_from, size, ["disk", slot, "size"]);
    }
  }
  for (const name of SNIPPETS) {
    const id = plan.initialization?.[name];
    if (id && id !== state?.initialization?.[name])
      await checkSnippet(operation, plan.node_name, id, ["initialization", name]);
  }
}

/**
 * Proxmox takes a running VM's card off its old bridge before it finds that the new one is missing, and keeps the
 * change pending, so that the next start fails too.
 */
export async function checkBridges({ client, signal }: Operation, plan: VmState, vm: LiveVm): Promise<void> {
  if (!vm.isRunning || plan.power_state === "stopped") return;
  const inUse = [...Object.entries(vm.config), ...Object.entries(vm.current)].flatMap(([key, line]) =>
    /^net\d/.test(key) ? parseProperties(key, line).get("bridge") : [],
  );
  const joining = Object.entries(plan.network_device ?? {}).flatMap(([slot, card]) => {
    const bridge = card.bridge?.trim();
    return bridge && !inUse.includes(bridge) ? { slot, bridge } : [];
  });
  if (joining.length === 0) return;
  const node = plan.current_node ?? vm.node;
  const known = (await client.node(node).bridges({ signal }).catch(unlessAborted))?.map(({ name }) => name);
  const missing = joining.find(({ bridge }) => known?.includes(bridge) === false);
  if (missing === undefined) return;
  const { slot, bridge } = missing;
  // The list hides what the caller may not use, and Proxmox's own refusal names that better.
  const granted = await client.cluster.privileges(`/sdn/zones/localnetwork/${bridge}`, { signal }).catch(unlessAborted);
  if (!granted?.has("SDN.Use")) return;
  const detail =
    `It lists ${known?.sort().join(", ") || "none"}. VM ${vm.id} was left as it is. ` +
    "To join a bridge that Proxmox's network configuration does not have, make the change while the VM is stopped.";
  throw new ProviderError(`Node ${node} has no bridge ${bridge}`, { detail, path: ["network_device", slot, "bridge"] });
}

async function checkImage(
  { client, signal }: Operation,
  node: string,
  id: string,
  size: string,
  path: Path,
): Promise<void> {
  const source = parseVolumeId(id);
  if (source?.kind !== "volume") return;
  const image = await client.storage(node, source.storage).volume(id, { signal }).catch(unlessAborted);
  if (image === undefined || image.sizeBytes <= (parseDiskSize(size) ?? Infinity)) return;
  const [has, wanted] = [formatDiskSize(image.sizeBytes), formatDiskSize(parseDiskSize(size) ?? 0)];
  const detail = `The image ${id} has ${has}, and the configuration asks for ${wanted}. Proxmox can only grow a disk: set size to ${has} or more, or leave it out.`;
  throw new ProviderError(`${path[1]} cannot be smaller than its image`, { detail, path });
}

async function checkSnippet({ client, signal }: Operation, node: string, id: string, path: Path): Promise<void> {
  const snippet = parseVolumeId(id);
  if (snippet?.kind !== "volume") return;
  const storages = await client.node(node).storages({ signal }).catch(unlessAborted);
  if (storages?.find((storage) => storage.id === snippet.storage)?.content.includes("snippets") !== false) return;
  const detail = `Allow the content type "snippets" on it, or use proxmox_cloud_init_iso, which needs none.`;
  throw new ProviderError(`Storage ${snippet.storage} holds no snippets`, { detail, path });
}

function unlessAborted(error: unknown): undefined {
  if (!isPveError(error) || error.code === "aborted") throw error;
  return undefined;
}
