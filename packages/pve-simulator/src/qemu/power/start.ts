import { requireQuorum } from "../../cluster/cluster.js";
import { errorText, fail } from "../../core/errors.js";
import { splitVolid } from "../../storage/volume.js";
import type { Progress } from "../../tasks/task.js";
import { startTask } from "../../tasks/tasks.js";
import { rebuildCloudInit } from "../cloudinit/drive.js";
import { hasPending, type VmConfig } from "../config/file.js";
import { qemu, versionedMachine } from "../config/hardware.js";
import { entriesOf, maxCpusOf, propertiesOf } from "../config/values.js";
import { drivesOf } from "../drives/drive.js";
import { discardVolumes } from "../drives/volumes.js";
import { familyOf, isNetKey } from "../schema/slots.js";
import { applyPending } from "../update/pending.js";
import { checkHookScript } from "../update/prepare.js";
import { checkLock, isTemplate, type Vm } from "../vm.js";
import { systemFor } from "./guest-system.js";
import { checkHostDevices } from "./host-devices.js";
import { checkMemory } from "./memory.js";
import { withoutSavedState } from "./saved-state.js";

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

function warnOfEfiDisk(line: string | undefined, progress: Progress): void {
  if (line === undefined) return progress.warn("no efidisk configured! Using temporary efivars disk.");
  const { "pre-enrolled-keys": enrolled, "ms-cert": certificate } = propertiesOf("efidisk0", line);
  if (enrolled !== "1" || certificate === "2023k") return;
  progress.warn(
    "EFI disk without 'ms-cert=2023k' option, suggesting that not all UEFI 2023\ncertificates from Microsoft are enrolled yet.",
  );
}

/** Refuses what is accepted on write but cannot run on the context's node, and warns of what is ignored. */
export function checkStartable(vm: Vm, { values }: VmConfig, progress: Progress): void {
  const { node } = vm;
  try {
    if (values.hookscript !== undefined) checkHookScript(vm, values.hookscript);
  } catch (error) {
    fail(`hookscript error for ${vm.vmid} on pre-start: ${errorText(error)}`);
  }
  const drives = drivesOf(values);
  for (const [, { file }] of drives) if (splitVolid(file)) vm.storage.activate(file);

  const machine = versionedMachine(values);
  if (parseFloat(/\d+\.\d+/.exec(machine)?.[0] ?? "") > parseFloat(qemu.machine)) {
    const type = machine.includes("+pve") ? machine : `${machine}+pve0`;
    fail(
      `Installed QEMU version '${qemu.version}' is too old to run machine type '${type}', please upgrade node '${node.name}'`,
    );
  }
  if (!node.kvm && values.kvm !== "0" && values.arch !== "aarch64") {
    fail("KVM virtualisation configured, but not available. Either disable in VM configuration or enable in BIOS.");
  }
  if (values.bios === "ovmf") warnOfEfiDisk(values.efidisk0, progress);
  checkHostDevices(vm, values);
  if (maxCpusOf(values) > node.cpus) fail(`MAX ${node.cpus} vcpus allowed per VM on this node`);
  checkMemory(values);
  for (const [key, { iothread }] of drives) {
    if (iothread === "1" && familyOf(key) === "scsi" && values.scsihw !== "virtio-scsi-single") {
      progress.warn("iothread is only valid with virtio disk or virtio-scsi-single controller, ignoring");
    }
  }
  for (const [key, line] of entriesOf(values)) {
    const bridge = isNetKey(key) ? propertiesOf(key, line).bridge : undefined;
    if (bridge !== undefined && !node.bridges.has(bridge)) fail(`bridge '${bridge}' does not exist`);
  }
  if (Number(values.vcpus) > maxCpusOf(values)) fail("start failed: QEMU exited with code 1");
}
