import { fail } from "../../core/errors.js";
import { splitVolid } from "../../storage/volume.js";
import type { Progress } from "../../tasks/task.js";
import type { VmConfig } from "../config/file.js";
import type { Values } from "../config/values.js";
import { unusedKeys } from "../schema/slots.js";
import type { Vm } from "../vm.js";
import { driveOrBlank, drivesOf, isCdrom, isCloudInit, isRemovable, type Drive } from "./drive.js";
import { discardVolumes, freeVolume, isOwner, storageOf } from "./volumes.js";

/** Lists a volume under the lowest free `unusedN`, unless it is listed already. */
export function addUnused(values: Values, volid: string): void {
  if (unusedKeys.some((key) => values[key] === volid)) return;
  const key = unusedKeys.find((slot) => values[slot] === undefined);
  values[key ?? fail("Too many unused volumes - please delete them first.")] = volid;
}

/** What happens to a drive that leaves its slot: the VM's own disk becomes unused, and a cloud-init drive is freed. */
export async function retireDrive(vm: Vm, config: VmConfig, drive: Drive, progress: Progress): Promise<void> {
  if (isCloudInit(drive)) {
    await discardVolumes(vm, [drive.file], progress);
    config.cloudinit = {};
  } else if (!isCdrom(drive) && isOwner(vm, drive.file)) {
    addUnused(config.values, drive.file);
  } else if (!isCdrom(drive) && splitVolid(drive.file) && !vm.cluster.storages.has(storageOf(drive.file))) {
    progress.warn(
      `storage '${storageOf(drive.file)}' no longer exists, volume '${drive.file}' will be removed from config`,
    );
  }
}

/** Frees the volume in a slot if the VM owns it. A pending line that names it does not hold it back. */
export async function destroyDrive(vm: Vm, config: VmConfig, key: string, drive: Drive): Promise<void> {
  if (isRemovable(drive) || !isOwner(vm, drive.file)) return;
  vm.caller.require(`/storage/${storageOf(drive.file)}`, "Datastore.AllocateSpace");
  if (isUsedElsewhere(config, key, drive.file)) {
    fail(`unable to delete '${drive.file}' - volume is still in use (snapshot?)`);
  }
  await freeVolume(vm, drive.file);
}

/** Carries out the pending deletion of a drive. */
export async function removeDrive(vm: Vm, config: VmConfig, key: string, progress: Progress): Promise<void> {
  const drive = driveOrBlank(key, config.values[key]);
  if (!config.deletes.get(key)) return retireDrive(vm, config, drive, progress);
  vm.caller.require(`/vms/${vm.vmid}`, "VM.Config.Disk");
  return destroyDrive(vm, config, key, drive);
}

/** Whether another slot or a snapshot has the volume as a disk. */
export function isUsedElsewhere({ values, snapshots }: VmConfig, key: string, volid: string): boolean {
  return [{ ...values, [key]: undefined }, ...snapshots.values()].some((section) =>
    drivesOf(section).some(([, drive]) => drive.file === volid && !isCdrom(drive)),
  );
}
