import { requireQuorum } from "../../cluster/cluster.js";
import { fail } from "../../core/errors.js";
import type { Progress } from "../../tasks/task.js";
import { startTask } from "../../tasks/tasks.js";
import { rebuildCloudInit } from "../cloudinit/drive.js";
import { hasPending, type VmConfig } from "../config/file.js";
import { discardVolumes } from "../drives/volumes.js";
import { applyPending } from "../update/pending.js";
import { checkLock, isTemplate, type Vm } from "../vm.js";
import { systemFor } from "./guest-system.js";
import { withoutSavedState } from "./saved-state.js";
import { checkStartable } from "./startable.js";

/** How long after a task the start that it asked for takes effect, so that the VM can still read `stopped`. */
const followUpDelay = 500;

interface StartOptions {
  readonly skiplock?: boolean | undefined;
  /** Another task asks for this start, and does not wait for it. */
  readonly followsTask?: boolean;
}

/** Starts the task that starts the VM, or that asks HA to, and returns its UPID. */
export function requestStart(vm: Vm, options: StartOptions = {}): string {
  requireQuorum(vm.node);
  if (vm.cluster.ha.isManaged(vm.vmid)) return vm.cluster.ha.request(vm, vm.vmid, "start");
  return startTask(vm, { type: "qmstart", id: vm.vmid }, async (worker) => {
    if (options.followsTask) await worker.sleep(followUpDelay);
    await startVm(vm, worker, options);
  });
}

export function startVm(vm: Vm, progress: Progress, { skiplock }: StartOptions = {}): Promise<void> {
  return vm.locked(async () => {
    const config = vm.load();
    if (isTemplate(config)) fail("you can't start a vm if it's a template");
    const suspended = config.values.lock === "suspended";
    if (vm.process && config.values.lock === "backup") return void (vm.process.state = "running");
    if (!skiplock && !suspended) checkLock(config);
    if (vm.running) fail(`VM ${vm.vmid} already running`);

    const { vmstate } = config.values;
    if (vmstate === undefined && hasPending(config)) await applyPending(vm, config, progress);
    await rebuildCloudInit(vm, config);
    launch(vm, config, progress);
    if (vmstate === undefined) return;
    await discardVolumes(vm, [vmstate], progress);
    config.values = { ...withoutSavedState(config.values), lock: undefined };
    vm.save(config);
  });
}

/** Brings the VM's process into being. */
export function launch(vm: Vm, config: VmConfig, progress: Progress): void {
  const { clock, tasks } = vm.cluster;
  checkStartable(vm, config, progress);
  const system = systemFor(vm, config.values);
  const state = config.values.freeze === "1" ? "prelaunch" : "running";
  vm.requireOnNode().process = { pid: tasks.nextPid(), startedAt: clock.now(), state, system };
  // Makes an infinitely fast clock jump over the boot.
  if (Number.isFinite(system.bootTime)) void clock.sleep(system.bootTime);
}
