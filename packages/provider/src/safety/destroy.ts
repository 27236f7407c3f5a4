import { ProviderError } from "@terramox/framework";
import type { TaskResult } from "@terramox/pve-client";
import { parseVolumeId, type VmConfig } from "@terramox/pve-client/config";
import { ifReadable, type Operation } from "../connection/operation.js";
import { isUnused, nameOf, volumesIn, volumesOf, type Held, type Holder } from "./holder.js";
import { describeUse, usesOf } from "./in-use.js";
import { neighboursOf } from "./neighbours.js";
import { mayOwn, ownedAmong } from "./owned.js";
import { callsOf, requireUnchanged } from "./unchanged.js";

// The gate for destroying a guest. Proxmox frees every volume of its config that it owns, pending and unused ones too.

/** What a plan has said of the guest's volumes. */
export interface DestroyPlan {
  /** Whether the plan showed the guest to have this volume, as its config now describes it. */
  readonly names: (held: Held, config: VmConfig) => boolean;
  /** The volumes that were there before the guest, which `existing_volume` brought. */
  readonly brought: readonly string[];
  /** Those and the unreferenced volumes that the plan warned of. The plan for a replacement can warn of none. */
  readonly warnedOf: readonly string[];
  readonly purge: boolean;
  readonly freesUnreferenced: boolean;
}

/**
 * Refuses a destroy that would free more than the plan said. It is asked before the guest is stopped too. The volumes
 * that the guest made and has in its slots are not in question, so a plain destroy costs no request here.
 * Gives whether there was anything to ask.
 */
export async function checkDestroy(operation: Operation, guest: Holder, plan: DestroyPlan): Promise<boolean> {
  const { kind, id } = guest;
  const held = volumesOf(guest).filter(({ volume }) => mayOwn(id, volume));
  const attached = volumesIn(kind.type, guest.config).flatMap((each) => (isUnused(each.slot) ? [] : each.volume));
  const unnamed = held.filter((each) => !plan.names(each, guest.config)).map(({ volume }) => volume);
  const inQuestion = held
    .map(({ volume }) => volume)
    .filter((volume) => unnamed.includes(volume) || plan.brought.includes(volume) || !attached.includes(volume));
  if (inQuestion.length === 0) return false;
  const freed = await ownedAmong(operation, guest, inQuestion);

  const added = freed.filter((volume) => unnamed.includes(volume));
  if (added.length > 0) {
    const detail = `Destroying it would free ${added.join(", ")}, which it did not have, or not in that size, when the plan was made. It was left as it is. Make a new plan, with a refresh.`;
    throw new ProviderError(`${nameOf(guest)} has changed since the plan`, { detail });
  }
  const unwarned = freed.filter((volume) => plan.brought.includes(volume) && !plan.warnedOf.includes(volume));
  if (unwarned.length > 0) {
    throw refusal(
      guest,
      `That would free ${unwarned.join(", ")}, which came from existing_volume: Proxmox frees every attached volume that bears its ID. It was left as it is.\n\n` +
        `To keep the data after a failed create, run "terraform untaint" on the resource, and the next apply finishes this ${kind.noun}. ` +
        `To rebuild it and keep the data, reassign the volume to another VM ID first. To give the data up, run "terraform destroy" with -target, whose plan warns of it.`,
    );
  }
  const [use] = await usesOf(operation, guest, freed);
  if (use !== undefined) throw refusal(guest, `That would free ${describeUse(use)}`);
  return true;
}

/** Destroys a stopped guest. */
export async function destroyGuest(operation: Operation, guest: Holder, plan: DestroyPlan): Promise<TaskResult> {
  const hasAsked = await checkDestroy(operation, guest, plan);
  const destroyUnreferencedDisks = plan.freesUnreferenced && (await mayFreeUnreferenced(operation, guest, plan));
  if (hasAsked || plan.freesUnreferenced) await requireUnchanged(operation, guest);
  const task = await callsOf(operation, guest).destroy({
    purge: plan.purge,
    destroyUnreferencedDisks,
    signal: operation.signal,
  });
  neighboursOf(operation).note({ type: guest.kind.type, vmid: guest.id, node: guest.node, reading: "gone" });
  return task;
}

/** Proxmox frees all unreferenced volumes or none, so one that must stay keeps the others too. */
async function mayFreeUnreferenced(operation: Operation, guest: Holder, { warnedOf }: DestroyPlan): Promise<boolean> {
  const volumes = await unreferencedVolumes(operation, guest);
  const unnamed = volumes.filter((volume) => !warnedOf.includes(volume));
  const [use] = unnamed.length > 0 ? [] : await usesOf(operation, guest, volumes);
  if (unnamed.length === 0 && use === undefined) return true;
  const reason = use
    ? `That would free ${describeUse(use)}`
    : `The plan did not name ${unnamed.join(", ")}, as that for a replacement cannot.`;
  operation.diagnostics.warning(
    `The unreferenced disks of ${nameOf(guest)} were kept`,
    `${reason}\n\nThey are ${volumes.join(", ")}.`,
  );
  return false;
}

/** The volumes that bear a guest's ID, and that neither its config nor its snapshots name. */
export async function unreferencedVolumes(operation: Operation, guest: Holder): Promise<string[]> {
  const { client, signal } = operation;
  const {
    kind: { type },
    node,
    id: vmid,
  } = guest;
  const content = type === "lxc" ? "rootdir" : "images";
  const storages = (await neighboursOf(operation).storages(node, signal)).filter(
    (each) => each.isEnabled && each.content.includes(content),
  );
  const lists = await Promise.all(
    storages.map(({ id }) => ifReadable(client.storage(node, id).volumes({ vmid, content, signal }))),
  );
  const held = volumesOf(guest).map(({ volume }) => volume);
  return lists
    .flatMap((list) => list ?? [])
    .flatMap(({ id }) => {
      const volume = parseVolumeId(id);
      // A snapshot's saved memory and the cloud-init drive go with the guest in any case.
      const isPartOfGuest =
        volume?.kind === "volume" &&
        (volume.isCloudInit || (guest.config.parent !== undefined && volume.fileName.startsWith(`vm-${vmid}-state-`)));
      return isPartOfGuest || held.includes(id) ? [] : id;
    });
}

export function refusal(guest: Holder, detail: string): ProviderError {
  return new ProviderError(`Unable to destroy ${nameOf(guest)}`, { detail });
}
