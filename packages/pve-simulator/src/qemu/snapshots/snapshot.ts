import { fail } from "../../core/errors.js";
import { configId } from "../../schema/formats.js";
import { splitVolid } from "../../storage/volume.js";
import type { VmConfig } from "../config/file.js";
import type { Values } from "../config/values.js";
import { drivesOf, isCdrom } from "../drives/drive.js";
import type { Vm } from "../vm.js";

export const snapshotName = { format: configId, maxLength: 40 } as const;

export function snapshotOf({ snapshots }: VmConfig, name: string): Values {
  return snapshots.get(name) ?? fail(`snapshot '${name}' does not exist`);
}

/** Whether the storage of every disk in a section can do it. */
export function hasFeature(
  vm: Vm,
  values: Values,
  feature: "snapshot" | "clone" | "copy",
  atSnapshot = false,
): boolean {
  return drivesOf(values).every(
    ([, drive]) => isCdrom(drive) || (splitVolid(drive.file) && vm.storage.supports(feature, drive.file, atSnapshot)),
  );
}
