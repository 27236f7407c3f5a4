import { errorText, fail, failParameters } from "../../core/errors.js";
import { parseProperties } from "../../schema/check.js";
import { withStorageLock } from "../../storage/lock.js";
import { splitVolid } from "../../storage/volume.js";
import { startTask, type Worker } from "../../tasks/tasks.js";
import { bootOrderOf, printBootOrder } from "../config/boot.js";
import { storedKeys } from "../schema/keys.js";
import { isUnusedKey } from "../schema/slots.js";
import { applyUpdate } from "../update/apply.js";
import { prepareUpdate } from "../update/prepare.js";
import { checkDigest, checkLock, isTemplate, Vm } from "../vm.js";
import { isUsedElsewhere } from "./detach.js";
import { isRemovable, parseDrive, printDrive, tryParseDrive, type Drive } from "./drive.js";
import { storageOf } from "./volumes.js";

/** How `move_disk` words a stale digest. */
export const modifiedConfig = "detected modified configuration - file changed by other user? Try again.";

interface Reassignment {
  readonly disk: string;
  readonly digest: string | undefined;
  readonly targetVmid: number;
  readonly targetDisk: string;
  readonly targetDigest: string | undefined;
}

/** Starts the task that hands a disk to another VM, and returns its UPID. */
export function startReassign(source: Vm, order: Reassignment): string {
  const target = new Vm(source, order.targetVmid);
  source.caller.require(`/vms/${target.vmid}`, "VM.Config.Disk");
  if (target.vmid === source.vmid)
    failParameters({ "target-vmid": "must be different than source VMID to reassign disk" });
  const { file } = checkReassign(source, target, order);
  source.caller.require(`/storage/${storageOf(file)}`, "Datastore.AllocateSpace");
  const id = `${source.vmid}-${order.disk}>${target.vmid}-${order.targetDisk}`;
  return startTask(source, { type: "qmmove", id }, (worker) =>
    source.locked(() => target.locked(() => reassign(source, target, order, worker))),
  );
}

/** Returns the drive as the target's slot would hold it. */
function checkReassign(source: Vm, target: Vm, { disk, digest, targetDisk, targetDigest }: Reassignment): Drive {
  const { guests } = source.cluster;
  const here = (guests.get(source.vmid) ?? fail(`could not find VM ${source.vmid}`)).node;
  const there = (guests.get(target.vmid) ?? fail(`could not find target VM ${target.vmid}`)).node;
  if (here !== there) fail(`Both VMs need to be on the same node (${here} != ${there})`);
  const [from, to] = [source.load(), target.load()];
  checkLock(from);
  checkLock(to);
  if (isTemplate(from) || isTemplate(to)) fail("Can't move disks from or to template VMs");
  checkDigest(from, digest, `VM ${source.vmid}: ${modifiedConfig}`);
  checkDigest(to, targetDigest, `VM ${target.vmid}: ${modifiedConfig}`);

  const line = from.values[disk] ?? fail(`Disk '${disk}' for VM '${source.vmid}' does not exist`);
  if (to.values[targetDisk]) fail(`Target disk key '${targetDisk}' is already in use for VM '${target.vmid}'`);
  const drive = parseDrive(disk, line);
  if (isRemovable(drive)) fail("CD drive contents can't be moved to another VM");
  if (!splitVolid(drive.file)) fail(`Volume '${drive.file}' not managed by PVE`);
  if (isUsedElsewhere(from, disk, drive.file)) fail("Can't move disk used by a snapshot to another VM");
  if (!source.storage.supports("rename", drive.file))
    fail("Storage does not support moving of this disk to another VM");
  if (source.running && !isUnusedKey(disk)) {
    fail("Cannot move disk to another VM while the source VM is running - detach first");
  }
  const moved = isUnusedKey(targetDisk) ? drive.file : line;
  return (
    tryParseDrive(targetDisk, moved) ??
    fail(`failed to parse source disk for target disk format - ${formatError(targetDisk, moved)}\n`)
  );
}

/** Empty if each option suits the slot, and only their combination does not. */
function formatError(key: string, line: string): string {
  try {
    parseProperties(storedKeys[key]?.properties ?? {}, line);
    return "";
  } catch (error) {
    return errorText(error);
  }
}

async function reassign(source: Vm, target: Vm, order: Reassignment, worker: Worker): Promise<void> {
  const drive = checkReassign(source, target, order);
  const { volid } = await withStorageLock(source, storageOf(drive.file), () =>
    source.storage.reassign(drive.file, target.vmid),
  );
  const from = source.load();
  const bootOrder = bootOrderOf(from.values.boot);
  if (bootOrder.includes(order.disk)) from.values.boot = printBootOrder(bootOrder.filter((key) => key !== order.disk));
  delete from.values[order.disk];
  source.save(from);

  const line = printDrive({ ...drive, file: volid });
  if (isUnusedKey(order.targetDisk)) {
    const to = target.load();
    to.values[order.targetDisk] = line;
    target.save(to);
  } else {
    await applyUpdate(target, prepareUpdate(target, {}, new Map([[order.targetDisk, line]])), worker);
  }
}
