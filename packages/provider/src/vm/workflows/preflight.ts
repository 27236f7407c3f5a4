import type { Path } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { parseVolumeId } from "@terramox/pve-client/config";
import { formatDiskSize, parseDiskSize } from "@terramox/vm-subblocks";
import type { Operation } from "../cluster/operation.js";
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

/** For a look that may fail without harm. */
export function unlessAborted(error: unknown): undefined {
  if (!isPveError(error) || error.code === "aborted") throw error;
  return undefined;
}
