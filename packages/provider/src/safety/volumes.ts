import { ProviderError } from "@terramox/framework";
import {
  isPveError,
  type MigrateOptions,
  type MoveDiskOptions,
  type TaskResult,
  type Volume,
} from "@terramox/pve-client";
import { ConfigBody, parseVolumeId } from "@terramox/pve-client/config";
import { hasSize } from "@terramox/vm-subblocks";
import type { Operation } from "../connection/operation.js";
import { isUnused, nameOf, volumesIn, volumesOf, type Held, type Holder } from "./holder.js";
import { describeUse, reachFrom, userOf, usesOf } from "./in-use.js";
import { mayOwn, ownedAmong } from "./owned.js";
import { callsOf, requireUnchanged } from "./unchanged.js";

// The gate for every request that frees or renames a volume, but for the destroy of a guest.

/** Writes a guest's config. That detaches volumes at most: it sends no `force`, and touches no `unusedN` key. */
export function writeConfig(
  operation: Operation,
  guest: Holder,
  body: ConfigBody,
  how: { readonly inTask?: boolean; readonly revert?: readonly string[] } = {},
): Promise<TaskResult | void> {
  const key = [...body.values.keys(), ...body.deletes].find(isUnused);
  if (key !== undefined) throw new Error(`A write to ${key} would free a volume. This is a fault in the provider.`);
  const options = { digest: guest.digest, signal: operation.signal, revert: how.revert };
  return callsOf(operation, guest)[how.inTask ? "updateInTask" : "update"](body, options);
}

/** Frees a detached volume that the plan named. One that a snapshot or another guest has is kept, with a warning. */
export async function freeUnused(
  operation: Operation,
  guest: Holder,
  { slot, volume }: Held,
): Promise<TaskResult | void> {
  const { signal, diagnostics } = operation;
  const keep = (reason: string): void =>
    diagnostics.warning(`${volume} of ${nameOf(guest)} was not freed`, `${reason}\n\nIt stays in unused_disks.`);
  const [use] = await usesOf(operation, guest, [volume]);
  if (use !== undefined) return keep(`That would free ${describeUse(use)}`);
  try {
    return await callsOf(operation, guest).updateInTask(new ConfigBody().appendDelete(slot), {
      digest: guest.digest,
      signal,
    });
  } catch (error) {
    if (!isPveError(error) || error.kind !== "volume_in_use") throw error;
    keep(error.reason);
  }
}

/**
 * Frees the volume that a VM's cloud-init drive has moved from, which holds only generated data. As an unused disk it
 * takes no privilege beyond those of the move, and Proxmox checks that it is the VM's own.
 */
export async function freeOldCloudInit({ client, signal }: Operation, guest: Holder, volume: string): Promise<void> {
  const id = parseVolumeId(volume);
  if (id?.kind !== "volume" || !id.isCloudInit)
    throw new Error(`${volume} may hold data. This is a fault in the provider.`);
  const isGone = await client
    .storage(guest.node, id.storage)
    .volume(volume, { signal })
    .then(
      () => false,
      (error: unknown) => isPveError(error, "not_found"),
    );
  const vm = client.vm(guest.node, guest.id);
  let { config, digest } = await vm.config({ signal });
  const keys = Array.from({ length: 256 }, (_, index) => `unused${index}`);
  const key = keys.find((each) => config[each] === volume) ?? keys.find((each) => !(each in config));
  if (isGone || key === undefined) return;
  if (!(key in config)) {
    await vm.update({ [key]: volume }, { digest, signal });
    ({ config, digest } = await vm.config({ signal }));
  }
  if (config[key] === volume) await vm.updateInTask({ delete: key }, { digest, signal });
}

/** Frees a volume that belongs to no guest, if it has the size that the plan saw and no guest uses it. */
export async function freeVolume(
  operation: Operation,
  node: string,
  { id: volume, sizeBytes }: Volume,
  plannedBytes: number,
): Promise<TaskResult> {
  if (!hasSize(plannedBytes, sizeBytes)) {
    const detail =
      "It has another size, so it may be a new volume under the old name. It was left as it is. Make a new plan, with a refresh.";
    throw new ProviderError(`${volume} has changed since the plan`, { detail });
  }
  const [use] = await usesOf(operation, { node }, [volume]);
  if (use !== undefined)
    throw new ProviderError(`${volume} is attached to ${userOf(use)}`, {
      detail: `Nothing was changed. That would free ${describeUse(use)}`,
    });
  const id = parseVolumeId(volume);
  return operation.client
    .storage(node, id?.kind === "volume" ? id.storage : "")
    .deleteVolume(volume, { signal: operation.signal });
}

/** Copies the volume in a slot, and frees the source. Proxmox would free that whoever owns it. */
export async function moveVolume(
  operation: Operation,
  guest: Holder,
  slot: string,
  target: Pick<MoveDiskOptions, "storage" | "format">,
): Promise<TaskResult> {
  const source = volumesIn(guest.kind.type, guest.current).filter((held) => held.slot === slot);
  await checkRenames(operation, guest, { renamed: source.map(({ volume }) => volume) });
  return callsOf(operation, guest).moveDisk(slot, {
    ...target,
    digest: guest.digest,
    signal: operation.signal,
    deleteSource: true,
  });
}

/** Takes the guest's local volumes along, perhaps under new names, and frees them on the old node. */
export async function migrateGuest(operation: Operation, guest: Holder, options: MigrateOptions): Promise<TaskResult> {
  if (await checkRenames(operation, guest, { migrates: true })) await requireUnchanged(operation, guest);
  return callsOf(operation, guest).migrate({ ...options, signal: operation.signal });
}

/** Renames every attached disk that is not a template's yet, whoever owns it. */
export async function convertToTemplate(operation: Operation, guest: Holder): Promise<TaskResult> {
  if (await checkRenames(operation, guest, { renamed: renamedByTemplate(guest) }))
    await requireUnchanged(operation, guest);
  return callsOf(operation, guest).convertToTemplate({ signal: operation.signal });
}

export function renamedByTemplate({ kind, config }: Holder): string[] {
  return volumesIn(kind.type, config).flatMap((held) => {
    const id = parseVolumeId(held.volume);
    return isUnused(held.slot) || (id?.kind === "volume" && id.isBase) ? [] : held.volume;
  });
}

/**
 * Refuses to take a volume from its owner, or from under another guest. An update asks this before its first write
 * too, so that a no leaves the guest as it was. Gives whether there was anything to ask.
 */
export async function checkRenames(
  operation: Operation,
  guest: Holder,
  { renamed = [], migrates = false }: { readonly renamed?: readonly string[]; readonly migrates?: boolean },
): Promise<boolean> {
  const name = nameOf(guest);
  const held = volumesOf(guest).map(({ volume }) => volume);
  const present = held.filter((volume) => renamed.includes(volume));
  // Proxmox itself refuses to migrate a local volume of another ID.
  const carried = migrates ? held.filter((volume) => mayOwn(guest.id, volume)) : [];
  if (present.length + carried.length === 0) return false;

  const owned = await ownedAmong(operation, guest, present);
  const foreign = present.find((volume) => !owned.includes(volume));
  if (foreign !== undefined) {
    const detail = `This would move or rename ${foreign}, which belongs to another VM ID. Detach it first, or copy it into a new slot with import_from.`;
    throw new ProviderError(`A disk of ${name} is not its own`, { detail });
  }

  const reachOf = await reachFrom(operation, guest.node);
  const leaving = [...present, ...carried.filter((volume) => reachOf(volume) !== "shared")];
  // A volume that a guest on another node has attached is shared, so a migration leaves it where it is.
  const use = (await usesOf(operation, guest, leaving)).find(
    ({ volume, node }) => present.includes(volume) || node === guest.node,
  );
  if (use === undefined) return true;
  const isDoubtful = reachOf(use.volume) === "unseen" && !present.includes(use.volume);
  const doubt = isDoubtful ? " If its storage is shared, grant Datastore.Audit on it instead." : "";
  throw new ProviderError(`A disk of ${name} is attached to ${userOf(use)}`, {
    detail: `This would move or rename ${describeUse(use)}${doubt}`,
  });
}
