import { fail } from "../../core/errors.js";
import { splitVolid } from "../../storage/volume.js";
import type { Worker } from "../../tasks/tasks.js";
import type { VmConfig } from "../config/file.js";
import { entriesOf, isTrue, type Values } from "../config/values.js";
import { addUnused } from "../drives/detach.js";
import { drivesOf, isCdrom, isCloudInit, isRemovable, sizeOf } from "../drives/drive.js";
import { discardVolumes } from "../drives/volumes.js";
import { saveState, stateStorageOf, withoutSavedState } from "../power/saved-state.js";
import { launch } from "../power/start.js";
import { powerOff } from "../power/stop.js";
import { isUnusedKey } from "../schema/slots.js";
import { checkLock, isTemplate, type Vm } from "../vm.js";
import { hasFeature, snapshotOf } from "./snapshot.js";

/** These belong to the VM as it is now: a snapshot neither records nor restores them. */
const staysWithVm = (key: string): boolean => key === "description" || isUnusedKey(key);

function recordedKeys(values: Values): Values {
  const { lock, vmstate, snaptime, snapstate, ...rest } = values;
  return Object.fromEntries(entriesOf(rest).filter(([key]) => !staysWithVm(key)));
}

/** Checks under the lock file, spends the task's time with `lock` in the config, and then makes the change. */
async function whileMarked(
  vm: Vm,
  lock: string,
  worker: Worker,
  steps: { check: (config: VmConfig) => unknown; change: (config: VmConfig) => unknown },
): Promise<void> {
  await vm.locked(async () => {
    await steps.check(vm.load());
    const config = vm.load();
    config.values.lock = lock;
    vm.save(config);
  });
  const unmarked = (): VmConfig => {
    const config = vm.load();
    delete config.values.lock;
    vm.save(config);
    return config;
  };
  await worker.work().catch((error: unknown) => {
    unmarked();
    throw error;
  });
  await vm.locked(async () => {
    const config = unmarked();
    await steps.change(config);
    vm.save(config);
  });
}

export function takeSnapshot(
  vm: Vm,
  {
    snapname,
    description,
    vmstate,
  }: { snapname: string; description?: string | undefined; vmstate?: boolean | undefined },
  worker: Worker,
): Promise<void> {
  return whileMarked(vm, "snapshot", worker, {
    check(config) {
      if (isTemplate(config)) fail("you can't take a snapshot if it's a template");
      checkLock(config);
      if (config.snapshots.has(snapname)) fail(`snapshot name '${snapname}' already used`);
      if (!hasFeature(vm, config.values, "snapshot")) fail("snapshot feature is not available");
    },
    async change({ values, snapshots }) {
      const disks = drivesOf(values).filter(([, drive]) => !isCdrom(drive));
      for (const [, { file }] of disks) vm.storage.activate(file);
      const state = vmstate && vm.running ? await saveState(vm, values, snapname, stateStorageOf(vm, values)) : {};
      snapshots.set(snapname, {
        ...recordedKeys(values),
        ...state,
        description,
        snaptime: String(vm.cluster.clock.seconds()),
      });
      values.parent = snapname;
    },
  });
}

export function deleteSnapshot(vm: Vm, name: string, worker: Worker): Promise<void> {
  return whileMarked(vm, "snapshot-delete", worker, {
    check(config) {
      snapshotOf(config, name);
      checkLock(config);
      if (!isTemplate(config)) return;
      // The refusal comes after the lock is set, and nothing takes it off again.
      config.values.lock = "snapshot-delete";
      vm.save(config);
      fail("you can't delete a snapshot if vm is a template");
    },
    async change(config) {
      const snapshot = snapshotOf(config, name);
      if (snapshot.vmstate !== undefined) await discardVolumes(vm, [snapshot.vmstate], worker);
      for (const [, drive] of drivesOf(snapshot).filter(([, each]) => !isCdrom(each))) {
        addUnused(config.values, drive.file);
      }
      config.snapshots.delete(name);
      for (const section of [config.values, ...config.snapshots.values()]) {
        if (section.parent === name) section.parent = snapshot.parent;
      }
    },
  });
}

/** Stops the VM. It runs again afterwards only if the snapshot holds its memory. */
export function rollBack(vm: Vm, name: string, worker: Worker): Promise<void> {
  return whileMarked(vm, "rollback", worker, {
    async check(config) {
      if (isTemplate(config)) fail("you can't rollback if vm is a template");
      const { snapstate } = snapshotOf(config, name);
      if (snapstate !== undefined) fail(`unable to rollback to incomplete snapshot (snapstate = ${snapstate})`);
      checkLock(config);
      if (vm.running) await powerOff(vm, worker);
    },
    async change(config) {
      const snapshot = snapshotOf(config, name);
      const restored = new Set(drivesOf(snapshot).map(([, { file }]) => file));
      for (const [, drive] of drivesOf(config.values)) {
        if (isRemovable(drive) || restored.has(drive.file)) continue;
        if (isCloudInit(drive)) await discardVolumes(vm, [drive.file], worker);
        else addUnused(config.values, drive.file);
      }
      for (const [, drive] of drivesOf(snapshot)) {
        // A disk that has grown since is as small again as it was.
        const size = isCdrom(drive) ? undefined : sizeOf(drive);
        if (size && splitVolid(drive.file) && vm.storage.supports("snapshot", drive.file))
          vm.storage.resize(drive.file, size);
      }
      const kept = entriesOf(config.values).filter(([key]) => staysWithVm(key));
      config.values = { ...Object.fromEntries(kept), ...withoutSavedState(recordedKeys(snapshot)), parent: name };
      config.pending = {};
      config.cloudinit = {};
      config.deletes.clear();
      if (isTrue(config.values.vmgenid)) config.values.vmgenid = vm.cluster.random.uuid();
      if (snapshot.vmstate !== undefined) launch(vm, config, worker);
    },
  });
}
