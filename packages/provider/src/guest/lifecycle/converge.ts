import { createDiagnostics, deepEqual, isUnknown } from "@terramox/attribute";
import { isPveError } from "@terramox/pve-client";
import type { Ownership } from "@terramox/vm-subblocks";
import { explain } from "../../connection/explain.js";
import type { GuestType } from "../define/define-guest.js";
import { broughtAfter } from "../disks/brought.js";
import { waitingSteps } from "../disks/follow-ups.js";
import { filledSlots } from "../disks/since-plan.js";
import { readExtras } from "../find/extras.js";
import { requireGuest, withStatus } from "../find/find.js";
import { readAddresses } from "../find/observe.js";
import { lastSeen, type Addresses } from "../model/addresses.js";
import type { GuestPlan, GuestState } from "../model/attributes.js";
import { identityOf, macsIn } from "../model/identity.js";
import type { GuestOperation } from "../model/kind.js";
import { isOn, nameOf, unusedVolumes, type LiveGuest } from "../model/live.js";
import { existingVolumes, storeGuest, unlessEmpty, type StoredPrivateState } from "../model/private-state.js";
import { toState } from "../model/state.js";
import { hasWriteOnly, resolveUnknowns, valueAt } from "../model/wanted.js";
import { powerOn } from "../power/power.js";
import { warnOfPending } from "../power/restart.js";
import { waitForGuest } from "../power/wait-for.js";
import type { Progress } from "../run/progress.js";
import { isLocked, lockedBy } from "../run/retry.js";
import type { Runner } from "../run/runner.js";
import { toSituation, type Change } from "../run/situation.js";

/** How long a failed or stopped apply may still take to read what it left. */
const READ_BACK_MS = 5000;

/** One create or update. */
export interface Apply extends GuestOperation<GuestType> {
  readonly config: GuestPlan;
  readonly plan: GuestPlan;
  /** The plan as `toWanted` gives it. */
  readonly wanted: GuestPlan;
  readonly ownership: Ownership;
  readonly privateState: StoredPrivateState;
  /** Sets the state that Terraform keeps if the apply fails. */
  readonly save: (state: GuestState) => void;
}

/**
 * Runs a change and reads it back. If it fails, the saved state shows what the guest has, so the next plan shows the rest.
 * `foretold` are the keys that the plan has said will stay pending.
 */
export async function converge(
  apply: Apply,
  change: Change,
  runner: Runner,
  foretold: readonly string[] = [],
): Promise<GuestState> {
  const { progress, guest: before } = runner;
  try {
    await runner.runStages(change, apply.kind.stages);
  } catch (error) {
    return await afterFailure(apply, change, runner, error);
  } finally {
    apply.directory.forget();
  }

  const { guest } = runner;
  // Any restart still on the list was not permitted or not needed, so drop it.
  progress.pendingActions.clear();
  // What is detached and was not freed, under protection say, is kept for good. Otherwise no plan would be empty.
  for (const volume of unusedVolumes(guest)) progress.volumesToFree.delete(volume);

  for (const { kind, slot, path } of waitingSteps(toSituation(change, guest, progress, createDiagnostics()))) {
    const detail = `The volume reaches its slot only when the ${apply.kind.noun} restarts. The next apply after that will ${kind} it.`;
    apply.diagnostics.warning(`${slot} of ${change.subject} is not finished`, detail, path);
  }
  warnOfPending(before, guest, foretold, apply.diagnostics);
  const addresses = await addressesAfter(apply, change, guest, progress.hasDone("start"));
  const recorded = record(apply, change, progress, guest, addresses);
  // The guest is complete, so what cannot be read now is left to the next refresh.
  const extras = await readExtras(apply, guest, apply.privateState).catch(() => ({}));
  const state = resolveUnknowns(apply.plan, { ...recorded, ...extras });
  if (!deepEqual(state, { ...state, ...extras })) apply.privateState.set("digest", undefined);
  return state;
}

/** Stores the private state, and gives the state. */
function record(apply: Apply, change: Change, progress: Progress, guest: LiveGuest, addresses: Addresses): GuestState {
  const { plan, config, ownership, privateState } = apply;
  const { kind, state } = change;
  const planned = resolveUnknowns(plan);
  const pool = (state === null || progress.hasDone("pool") ? planned : state).pool_id || null;
  storeGuest(
    privateState,
    guest,
    {
      pendingActions: [...progress.pendingActions],
      failedHotplugs: guest.isRunning && !progress.hasDone("start") ? Object.fromEntries(progress.failedHotplugs) : {},
      volumesToFree: planned.delete_removed_disks === true ? [...progress.volumesToFree] : [],
    },
    {
      brought: broughtAfter(change, progress, guest),
      filling: filledSlots(
        { kind, progress },
        (attempt) => attempt === progress.history.at(-1) && attempt.outcome === "failed",
      ),
    },
  );
  privateState.set("given_macs", unlessEmpty(macsIn(kind, config)));
  if (progress.isWritten) {
    privateState.set("outgrown", undefined);
    privateState.set("node_name", planned.node_name);
    privateState.set("has_password_wo", hasWriteOnly(plan, config));
  }
  // What Proxmox cannot tell us, such as a password, counts as done only once it has been written.
  const written = progress.isWritten ? planned : (state ?? planned);
  return { ...toState({ guest, pool, addresses }, written, ownership), ...existingVolumes(privateState, guest.id) };
}

async function afterFailure(apply: Apply, change: Change, runner: Runner, error: unknown): Promise<GuestState> {
  const { progress } = runner;
  if (progress.pendingActions.has("start")) await finishRestart(apply, change, runner, error);
  const seen = await readBack(apply, runner.guest);
  const guest = seen ?? runner.guest;
  const left = record(apply, change, progress, guest, lastSeen(guest, change.state));

  // An error would taint a new guest that is complete, and its protection would then forbid the replacement.
  if (
    change.state === null &&
    progress.writes("protect").length > 0 &&
    (seen === undefined || isOn(seen.config, "protection"))
  ) {
    const detail = `${explain(error)}\n\nThe ${guest.kind.noun} is complete, and in the state. The next plan shows if it is not protected.`;
    apply.diagnostics.warning(`The last step for ${nameOf(guest)}, its protection, was not confirmed`, detail);
    return resolveUnknowns(apply.plan, left);
  }
  // The detachment may have happened unseen, so it is left to the next refresh to tell which are still to be freed.
  if (apply.plan.delete_removed_disks === true && progress.volumesToFree.size > 0)
    apply.privateState.set("doomed", [...progress.volumesToFree]);
  apply.save(left);
  throw error;
}

/** A restart that a failure has cut in two must not leave the guest off. */
async function finishRestart(apply: Apply, change: Change, runner: Runner, error: unknown): Promise<void> {
  const { diagnostics } = apply;
  // A task that died has not lifted its lock, so there is nothing to wait for.
  const left =
    error instanceof Error && isPveError(error.cause, "task_failed") && (await readBack(apply, runner.guest));
  if (left && !left.isRunning && isLocked(left)) {
    const detail = `It was shut down for a restart. ${lockedBy(left)} The next apply then starts it.`;
    return diagnostics.warning(`${change.subject} is stopped`, detail);
  }
  const { pendingActions } = runner.progress;
  const others = [...pendingActions].filter((action) => action !== "start");
  try {
    await runner.runStages(change, [{ phases: [powerOn] }]);
    pendingActions.clear();
  } catch {
    diagnostics.warning(
      `${change.subject} may be stopped`,
      "It was shut down for a restart. The next apply starts it.",
    );
  }
  // If it was the shutdown that failed, the guest runs and the rest is still to do.
  for (const action of others) pendingActions.add(action);
}

async function readBack(operation: GuestOperation, guest: LiveGuest): Promise<LiveGuest | undefined> {
  const brief = { ...operation, signal: AbortSignal.timeout(READ_BACK_MS) };
  try {
    return await withStatus(brief, await requireGuest(brief, guest.id, guest.node, identityOf(guest)));
  } catch {
    return undefined;
  }
}

async function addressesAfter(
  apply: Apply,
  { state }: Change,
  guest: LiveGuest,
  wasStarted: boolean,
): Promise<Addresses> {
  const { kind, plan } = apply;
  const { wait_for } = resolveUnknowns(plan);
  const awaited = wasStarted && wait_for !== null ? await waitForGuest(apply, guest, wait_for) : undefined;
  if (awaited !== undefined) return awaited;
  // A guest that has only just been started cannot be asked yet.
  if (isUnknown(plan.ipv4_addresses) && (!wasStarted || wait_for?.cloud_init === true))
    return readAddresses(apply, guest, state);

  const addressing = [
    ...kind.blocks.names({ contains: "cloud-init" }),
    ...kind.blocks.names({ contains: "network-cards" }),
  ];
  const isReaddressed =
    wasStarted && addressing.some((name) => !deepEqual(valueAt(plan, [name]), valueAt(state, [name])));
  return lastSeen(guest, isReaddressed ? null : state);
}
