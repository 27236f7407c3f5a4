import { ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import type { Ownership } from "@terramox/vm-subblocks";
import { explain } from "../../connection/explain.js";
import { failure } from "../../connection/operation.js";
import { stillOutgrown } from "../disks/outgrown.js";
import { stillDetached } from "../disks/removal/detached.js";
import { readExtras } from "../find/extras.js";
import { checkIdentity, findGuest, listedNode } from "../find/find.js";
import { observe } from "../find/observe.js";
import { findCreated } from "../find/pending-create.js";
import type { GuestState } from "../model/attributes.js";
import type { GuestOperation } from "../model/kind.js";
import { nameOf } from "../model/live.js";
import {
  existingVolumes,
  loadPrivateState,
  stillPending,
  storeGuest,
  unlessEmpty,
  type StoredPrivateState,
} from "../model/private-state.js";
import { stageOf } from "../model/stage.js";
import { toState } from "../model/state.js";
import { stillFailed } from "../power/failed-hotplugs.js";
import { activeTasks } from "../run/retry.js";

/** Null only if Proxmox has confirmed that the guest is gone. It costs one request, and one more for the addresses. */
export async function refresh(
  operation: GuestOperation,
  prior: GuestState,
  ownership: Ownership,
  stored: StoredPrivateState,
): Promise<GuestState | null> {
  const { kind, diagnostics } = operation;
  const id = prior.id ?? 0;
  const { identity, pendingCreate, pendingActions, volumesToFree, volumes, detached, outgrown, failedHotplugs } =
    loadPrivateState(stored);
  const isAdopted = stageOf(prior) === "adopted";
  try {
    const filling = volumes.seen?.filling ?? [];
    // Asked before the reading, so that a task which ends in between shows in the config.
    const isFilling =
      filling.length > 0 &&
      (await activeTasks(operation, { id, node: prior.current_node ?? prior.node_name })).length > 0;
    const reading =
      pendingCreate === undefined
        ? await findGuest(operation, id, (await listedNode(operation, id)) ?? prior.current_node ?? prior.node_name)
        : await findCreated(operation, id, pendingCreate);
    if (reading === "unfinished") return prior;
    if (reading === undefined) return null;
    checkIdentity(reading, identity);
    const observation = await observe(operation, reading, prior);
    storeGuest(
      stored,
      reading,
      {
        pendingActions: stillPending(observation.guest, pendingActions),
        failedHotplugs: await stillFailed(operation, observation.guest, failedHotplugs),
        // A migration may have given the name to another volume.
        volumesToFree: reading.node === prior.current_node ? volumesToFree : [],
      },
      { brought: volumes.brought, filling: isFilling ? filling : [] },
    );
    stored.set("detached", unlessEmpty(stillDetached(detached, prior, reading)));
    // The first read after an import takes in the whole guest, also for a clone.
    const state = toState(observation, prior, isAdopted ? "full" : ownership);
    stored.set("outgrown", unlessEmpty(stillOutgrown(kind, outgrown, prior, state)));
    return { ...state, ...existingVolumes(stored, id), ...(await readExtras(operation, reading, stored)) };
  } catch (error) {
    if (!isPveError(error, "node_unreachable")) throw failure(`Unable to read ${nameOf({ kind, id })}`, error);
    const summary = `The node of ${nameOf({ kind, id })} does not answer`;
    if (isAdopted) throw new ProviderError(summary, { detail: explain(error), cause: error });
    diagnostics.warning(summary, `The ${kind.noun} stays in the state as it was last seen.\n\n${explain(error)}`);
    return prior;
  }
}
