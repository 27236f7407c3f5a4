import { fail } from "../../core/errors.js";
import { withStorageLock } from "../../storage/lock.js";
import { splitList } from "../../schema/formats.js";
import type { VmConfig } from "../config/file.js";
import { entriesOf, propertiesOf } from "../config/values.js";
import { cloudInitSize } from "../drives/copy.js";
import { drivesOf, isCloudInit, type Drive } from "../drives/drive.js";
import { isCloudInitKey } from "../schema/keys.js";
import { isNetKey } from "../schema/slots.js";
import type { Vm } from "../vm.js";

/** Notes, before a running VM's key takes `value`, how the cloud-init drive will then differ from the config. */
export function recordCloudInitChange({ values, cloudinit }: VmConfig, key: string, value: string | undefined): void {
  if (!isCloudInitKey(key) && !isNetKey(key) && key !== "name") return;
  const added = new Set(splitList(cloudinit.added));
  if (cloudinit[key] !== undefined) {
    if (cloudinit[key] === value) delete cloudinit[key];
  } else if (added.has(key)) {
    if (value === undefined) added.delete(key);
  } else if (values[key] !== undefined) {
    cloudinit[key] = values[key];
  } else if (value !== undefined) {
    added.add(key);
  }
  cloudinit.added = [...added].sort().join(",") || undefined;
}

/** Writes the cloud-init drive anew, if the VM has one, and allocates it again if it has gone. */
export async function rebuildCloudInit(vm: Vm, config: VmConfig, drive = cloudInitDriveOf(config)): Promise<void> {
  if (drive?.file.includes(`vm-${vm.vmid}-cloudinit`)) {
    for (const [, snippet] of entriesOf(propertiesOf("cicustom", config.values.cicustom))) {
      if (vm.cluster.storages.parse(snippet).content !== "snippets")
        fail(`${snippet} is not in the snippets directory`);
      vm.storage.activate(snippet);
    }
    if (!vm.storage.find(drive.file)) {
      const { storage, name, format } = vm.cluster.storages.parse(drive.file);
      await withStorageLock(vm, storage, () =>
        vm.storage.allocate({ storage, owner: vm.vmid, name, format }, cloudInitSize),
      );
    }
  }
  if (entriesOf(config.cloudinit).length === 0) return;
  config.cloudinit = {};
  vm.save(config);
}

function cloudInitDriveOf({ values }: VmConfig): Drive | undefined {
  return drivesOf(values).find(([, drive]) => isCloudInit(drive))?.[1];
}
