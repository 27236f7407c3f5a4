import { Caller } from "../../access/caller.js";
import { errorText, fail } from "../../core/errors.js";
import type { Progress } from "../../tasks/task.js";
import type { Worker } from "../../tasks/tasks.js";
import { hasPending } from "../config/file.js";
import { propertiesOf } from "../config/values.js";
import { applyPending } from "../update/pending.js";
import { checkLock, Vm } from "../vm.js";
import { guestIsUp } from "./guest-system.js";
import { requestStart } from "./start.js";

/** The event daemon gets to a VM this long after its process was told to quit. */
const cleanupDelay = 500;
const cleanupPatience = 30;

export interface StopOptions {
  readonly skiplock?: boolean | undefined;
}

export interface ShutdownOptions extends StopOptions {
  /** In seconds; the `down` of the VM's `startup`, else 60, unless given. */
  readonly timeout?: number | undefined;
  /** Pull the plug when the time is up. */
  readonly force?: boolean | undefined;
  /** Start the VM again, in a task of its own. */
  readonly reboot?: boolean;
}

/** Pulls the plug. A stopped VM is left as it is. */
export function stopVm(vm: Vm, progress: Progress, { skiplock }: StopOptions = {}): Promise<void> {
  return vm.locked(async () => {
    if (!vm.requireOnNode().process) return;
    if (!skiplock) checkLock(vm.load());
    await powerOff(vm, progress);
    vm.cluster.clock.after(cleanupDelay, () => void cleanUp(vm), { awaited: true });
  });
}

/** Presses the power button, or asks the agent, and waits. It holds the VM's lock file all the while. */
export function shutdownVm(vm: Vm, worker: Worker, options: ShutdownOptions = {}): Promise<void> {
  return vm.locked(async () => {
    const { process } = vm.requireOnNode();
    if (!process) return;
    const config = vm.load();
    if (!options.skiplock) checkLock(config);
    const timeout = options.timeout ?? (Number(/\bdown=(\d+)/.exec(config.values.startup ?? "")?.[1]) || 60);
    const byAgent = process.system.agent && propertiesOf("agent", config.values.agent).enabled === "1";
    const obeys = guestIsUp(vm.cluster, process) && (byAgent || (process.system.acpi && config.values.acpi !== "0"));
    if (!obeys || timeout === 0) {
      await worker.sleep(timeout * 1000);
      if (!options.force) fail("VM quit/powerdown failed - got timeout");
      worker.log("VM still running - terminating now with SIGTERM");
    }
    await powerOff(vm, worker);
    if (!options.reboot) return;
    const asRoot = { cluster: vm.cluster, node: vm.node, caller: new Caller(vm.cluster.access, "root@pam") };
    requestStart(new Vm(asRoot, vm.vmid), { followsTask: true });
  });
}

/** Ends the process, and applies what was waiting for that. */
export async function powerOff(vm: Vm, progress: Progress): Promise<void> {
  delete vm.requireOnNode().process;
  const config = vm.load();
  if (hasPending(config)) await applyPending(vm, config, progress).catch((error) => progress.log(errorText(error)));
}

/** If the VM has been started again by now, the daemon takes it for the old process, and waits for it under the lock. */
async function cleanUp(vm: Vm): Promise<void> {
  const wait = async (): Promise<void> => {
    for (let second = 0; second < cleanupPatience && vm.running; second++) await vm.cluster.clock.sleep(1000);
  };
  await vm.locked(wait, { timeout: 60_000 }).catch(errorText);
}
