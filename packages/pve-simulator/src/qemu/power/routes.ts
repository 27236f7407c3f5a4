import { needs, route } from "../../api/route.js";
import type { GuestProcess } from "../../cluster/guest.js";
import { fail, failParameters } from "../../core/errors.js";
import { storagePairs } from "../../migration/storage-map.js";
import { nodeName, storageId, vmParams } from "../../schema/formats.js";
import { count, flag, text } from "../../schema/schema.js";
import { startTask } from "../../tasks/tasks.js";
import { deviceTables } from "../schema/devices.js";
import { cidr } from "../schema/formats.js";
import { checkLock, requireRootFor, vmOf, type Vm } from "../vm.js";
import { checkStateCanBeSaved, saveState, stateStorageOf } from "./saved-state.js";
import { requestStart, startVm } from "./start.js";
import { shutdownVm, stopVm } from "./stop.js";

const permission = needs("/vms/{vmid}", "VM.PowerMgmt");
const params = { ...vmParams, skiplock: flag } as const;

function processOf(vm: Vm): GuestProcess {
  return vm.requireOnNode().process ?? fail(`VM ${vm.vmid} not running`);
}

const isPaused = (vm: Vm): boolean => (vm.process?.state ?? "running") !== "running";

/** Starts a task that does something to the running process, under the lock. */
function processTask(
  vm: Vm,
  type: string,
  skiplock: boolean | undefined,
  action: (process: GuestProcess) => unknown,
): string {
  processOf(vm);
  return startTask(vm, { type, id: vm.vmid }, () =>
    vm.locked(() => {
      const config = vm.load();
      const passesBackup = (type === "qmpause" || type === "qmresume") && config.values.lock === "backup";
      if (!skiplock && !passesBackup) checkLock(config);
      return action(processOf(vm));
    }),
  );
}

export const powerRoutes = [
  route("POST /nodes/{node}/qemu/{vmid}/status/start", {
    permission,
    params: {
      ...params,
      timeout: count,
      machine: { properties: deviceTables.machine },
      stateuri: { maxLength: 128 },
      migratedfrom: { format: nodeName },
      migration_type: { enum: ["secure", "insecure"] },
      migration_network: { format: cidr },
      targetstorage: { format: storagePairs },
      "force-cpu": text,
      "with-conntrack-state": flag,
      "nets-host-mtu": { pattern: /^net\d+=\d+(,net\d+=\d+)*$/ },
    },
    handle(call) {
      const { node, vmid, timeout, machine, ...rootOnly } = call.params;
      requireRootFor(call.caller, rootOnly);
      if (rootOnly.targetstorage && !rootOnly.migratedfrom) {
        failParameters({ targetstorage: "targetstorage can only by used with migratedfrom." });
      }
      return requestStart(vmOf(call), { skiplock: rootOnly.skiplock });
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/status/stop", {
    permission,
    params: {
      ...params,
      timeout: count,
      keepActive: flag,
      migratedfrom: { format: nodeName },
      "overrule-shutdown": flag,
    },
    handle(call) {
      const { vmid, skiplock, keepActive, migratedfrom, "overrule-shutdown": overrule } = call.params;
      const { ha, tasks } = call.cluster;
      requireRootFor(call.caller, { skiplock, keepActive, migratedfrom });
      if (ha.isManaged(vmid)) {
        if (overrule) failParameters({ "overrule-shutdown": "Not applicable for HA resources." });
        return ha.request(call, vmid, "stop", 0);
      }
      return startTask(call, { type: "qmstop", id: vmid }, (worker) => {
        for (const task of overrule ? tasks.running : []) {
          if (task.identity.type === "qmshutdown" && task.identity.id === String(vmid)) task.interrupt?.();
        }
        return stopVm(vmOf(call), worker, { skiplock });
      });
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/status/shutdown", {
    permission,
    params: { ...params, timeout: count, keepActive: flag, forceStop: flag },
    handle(call) {
      const { vmid, skiplock, keepActive, timeout, forceStop: force } = call.params;
      const vm = vmOf(call);
      requireRootFor(vm.caller, { skiplock, keepActive });
      const paused = isPaused(vm);
      if (paused && !force) fail("VM is paused - cannot shutdown");
      if (vm.cluster.ha.isManaged(vmid)) return vm.cluster.ha.request(vm, vmid, "stop", timeout ?? 60);
      return startTask(vm, { type: "qmshutdown", id: vmid }, (worker) =>
        paused ? stopVm(vm, worker, { skiplock }) : shutdownVm(vm, worker, { skiplock, timeout, force }),
      );
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/status/reboot", {
    permission,
    params: { ...vmParams, timeout: count },
    handle(call) {
      const vm = vmOf(call);
      if (processOf(vm).state !== "running") fail("VM is paused - cannot shutdown");
      return startTask(vm, { type: "qmreboot", id: vm.vmid }, (worker) =>
        shutdownVm(vm, worker, { timeout: call.params.timeout, reboot: true }),
      );
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/status/reset", {
    permission,
    params,
    handle(call) {
      const { skiplock } = call.params;
      requireRootFor(call.caller, { skiplock });
      return processTask(vmOf(call), "qmreset", skiplock, () => {});
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/status/suspend", {
    permission,
    params: { ...params, todisk: flag, statestorage: { format: storageId, requires: "todisk" } },
    handle(call) {
      const { skiplock, todisk, statestorage } = call.params;
      const vm = vmOf(call);
      requireRootFor(vm.caller, { skiplock });
      if (todisk) return hibernate(vm, skiplock, statestorage);
      return processTask(vm, "qmpause", skiplock, (process) => (process.state = "paused"));
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/status/resume", {
    permission,
    params: { ...params, nocheck: flag },
    handle(call) {
      const { skiplock, nocheck } = call.params;
      const vm = vmOf(call);
      requireRootFor(vm.caller, { skiplock, nocheck });
      if (vm.guest && vm.load().values.lock === "suspended") {
        return startTask(vm, { type: "qmresume", id: vm.vmid }, (worker) => startVm(vm, worker));
      }
      return processTask(vm, "qmresume", skiplock || !isPaused(vm), (process) => (process.state = "running"));
    },
  }),
];

function hibernate(vm: Vm, skiplock: boolean | undefined, chosenStorage: string | undefined): string {
  processOf(vm);
  if (vm.cluster.ha.isManaged(vm.vmid)) fail("Cannot suspend HA managed VM to disk");
  vm.caller.require(`/vms/${vm.vmid}`, "VM.Config.Disk");
  const { values } = vm.load();
  if (Object.keys(values).some((key) => key.startsWith("hostpci"))) {
    fail(
      "cannot suspend VM to disk due to passed-through PCI device(s), which lack the possibility to save/restore their internal state",
    );
  }
  const storage = chosenStorage ?? stateStorageOf(vm, values);
  vm.caller.require(`/storage/${storage}`, "Datastore.AllocateSpace");
  return processTask(vm, "qmsuspend", skiplock, async () => {
    const config = vm.load();
    checkStateCanBeSaved(config.values);
    const date = new Date(vm.cluster.clock.now()).toISOString().slice(0, 10);
    Object.assign(config.values, await saveState(vm, config.values, `suspend-${date}`, storage), { lock: "suspended" });
    vm.save(config);
    delete vm.requireOnNode().process;
  });
}
