import { deepEqual, isUnknown, parseDuration } from "@terramox/attribute";
import type { Ownership } from "@terramox/vm-subblocks";
import { explain } from "../../connection/explain.js";
import { checkBorrowers } from "../cluster/borrowers.js";
import { find, withStatus } from "../cluster/locate.js";
import { failure, type Operation } from "../cluster/operation.js";
import { migrationTarget } from "../decide/placement.js";
import { powerOn } from "../decide/power.js";
import { rehearse } from "../decide/rehearsal.js";
import { createProgress } from "../decide/step.js";
import { renamedVolumes } from "../decide/volumes.js";
import { lastSeen, type Addresses } from "../model/addresses.js";
import { resolveUnknowns } from "../model/blocks.js";
import { isOn, unusedVolumes, type LiveVm } from "../model/live.js";
import { loadPrivate, marksOf, storeDoomed, storePrivate, type VmPrivateState } from "../model/private.js";
import { DEFAULT_TIMEOUTS, type VmPlan, type VmState } from "../model/schema.js";
import { toState } from "../model/state.js";
import { hasWriteOnlyPassword, withAddedPassword } from "../model/write-only-password.js";
import { readAddresses, waitForGuest } from "../run/guest.js";
import { Runner } from "../run/runner.js";
import { checkDestination } from "./destination.js";
import { checkSources } from "./preflight.js";

/** How long a failed or stopped apply may still take to see what it left. */
const LAST_LOOK_MS = 5000;

/** One create or update. */
export interface Apply extends Operation {
  readonly plan: VmPlan;
  /** The plan as `toWanted` gives it. */
  readonly wanted: VmPlan;
  /** Whether the configuration itself says `running`. A plan also carries over what was found. */
  readonly mustRun: boolean;
  readonly ownership: Ownership;
  readonly privateState: VmPrivateState;
  /** Sets the state that Terraform keeps if the apply fails. */
  readonly save: (state: VmState) => void;
}

export function limitOf(
  { timeouts }: Pick<VmState, "timeouts">,
  operation: keyof typeof DEFAULT_TIMEOUTS,
): number | undefined {
  return parseDuration(timeouts?.[operation] ?? DEFAULT_TIMEOUTS[operation]);
}

export async function update(apply: Apply, prior: VmState): Promise<VmState> {
  const subject = `VM ${prior.id}`;
  try {
    const memory = loadPrivate(apply.privateState);
    const vm = await withStatus(apply, await find(apply, prior.id ?? 0, prior.current_node, memory.marks));
    const { wanted, ownership } = apply;
    // A VM that must run is started even if it was stopped after the plan, as by an action before this update.
    const power_state = apply.mustRun && !vm.isRunning ? "stopped" : prior.power_state;
    const state = { ...withAddedPassword(prior, wanted, memory), power_state };
    const change = { plan: wanted, state, ownership, subject };
    const planned = resolveUnknowns<VmState>(apply.plan, null);
    await checkSources(apply, planned, prior);
    await checkDestination(apply, { ...change, vm }, planned);
    const renamed = renamedVolumes(rehearse(change, vm, memory));
    await checkBorrowers(apply, vm, { renamed, migrates: migrationTarget({ ...change, vm }) !== undefined });
    const runner = new Runner(apply, change, vm, createProgress(memory), limitOf(planned, "update"));
    return await converge(apply, prior, runner);
  } catch (error) {
    throw failure(`Unable to update ${subject}`, error);
  }
}

/** Runs a change and reads it back. If it fails, the state that is saved shows what the VM has, so the next plan shows the rest. */
export async function converge(apply: Apply, state: VmState | null, runner: Runner): Promise<VmState> {
  const { plan, ownership, privateState } = apply;
  const { progress, vm: before } = runner;
  const planned = resolveUnknowns<VmState>(plan, null);

  function record(vm: LiveVm, addresses: Addresses): VmState {
    const pool = (state === null || progress.changedPool ? planned : state).pool_id || null;
    storePrivate(privateState, vm, progress.debts);
    storeDoomed(privateState, vm, planned.delete_removed_disks === true ? progress.doomed : []);
    if (progress.isWritten) {
      privateState.set("node_name", planned.node_name);
      privateState.set("has_password_wo", hasWriteOnlyPassword(apply.wanted));
    }
    // What Proxmox cannot tell us, such as a password, counts as done only once it has been written.
    return toState({ vm, pool, addresses }, progress.isWritten ? planned : (state ?? planned), ownership);
  }

  try {
    await runner.run();
    runner.warnOfUnfinished();
  } catch (error) {
    if (progress.debts.has("start")) await bringBack(apply, runner);
    const seen = await lastLook(apply, runner.vm);
    const vm = seen ?? runner.vm;
    const left = record(vm, lastSeen(vm.config, vm.isRunning ? state : null));
    // An error would taint a new VM that is complete, and its protection would then forbid the replacement.
    if (state === null && progress.mayBeProtected && (seen === undefined || isOn(seen.config, "protection"))) {
      const detail = `${explain(error)}\n\nThe VM is complete, and in the state. The next plan shows if it is not protected.`;
      apply.diagnostics.warning(`The last step for VM ${vm.id}, its protection, was not confirmed`, detail);
      return resolveUnknowns<VmState>(plan, left);
    }
    // The detachment may have happened unseen, so it is left to the next refresh to tell which are still doomed.
    if (planned.delete_removed_disks === true && progress.doomed.size > 0)
      privateState.set("doomed", [...progress.doomed]);
    apply.save(left);
    throw error;
  } finally {
    apply.directory.forget();
  }

  const { vm } = runner;
  // What is detached and was not freed, under protection say, is kept for good. Otherwise no plan would be empty.
  for (const volume of unusedVolumes(vm.config)) progress.doomed.delete(volume);
  if (!deepEqual(vm.changes, before.changes)) warnOfPending(apply, vm);
  const awaited =
    progress.started && planned.wait_for !== null ? await waitForGuest(apply, vm, planned.wait_for) : undefined;
  // A guest that has only just been started has no agent to ask yet.
  const isWorthAsking = isUnknown(plan.ipv4_addresses) && (!progress.started || planned.wait_for?.cloud_init === true);
  const isReaddressed =
    progress.started &&
    !deepEqual([plan.initialization, plan.network_device], [state?.initialization, state?.network_device]);
  const addresses =
    awaited ??
    (isWorthAsking ? await readAddresses(apply, vm, state) : lastSeen(vm.config, isReaddressed ? null : state));
  return resolveUnknowns<VmState>(plan, record(vm, addresses));
}

/** A restart that a failure has cut in two must not leave the VM off. */
async function bringBack({ diagnostics }: Operation, runner: Runner): Promise<void> {
  const { debts } = runner.progress;
  const others = [...debts].filter((debt) => debt !== "start");
  await runner.run([powerOn]).catch(() => {
    diagnostics.warning(
      `VM ${runner.vm.id} may be stopped`,
      "It was shut down for a restart. The next apply starts it.",
    );
  });
  // If it was the shutdown that failed, the VM runs and is still owed the rest.
  for (const debt of others) debts.add(debt);
}

async function lastLook(operation: Operation, vm: LiveVm): Promise<LiveVm | undefined> {
  const brief = { ...operation, signal: AbortSignal.timeout(LAST_LOOK_MS) };
  try {
    return await withStatus(brief, await find(brief, vm.id, vm.node, marksOf(vm)));
  } catch {
    return undefined;
  }
}

function warnOfPending({ diagnostics }: Apply, vm: LiveVm): void {
  if (!vm.isRunning || vm.changes.length === 0) return;
  const keys = vm.changes.map(({ key }) => key).join(", ");
  diagnostics.warning(
    `VM ${vm.id} has changes that wait for a restart`,
    `Pending: ${keys}. They take effect when Proxmox next stops or starts the VM; a reboot from inside the guest is not enough.`,
  );
}
