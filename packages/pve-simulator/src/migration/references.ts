import type { VmConfig } from "../qemu/config/file.js";
import type { Values } from "../qemu/config/values.js";
import { drivesOf, isCdrom, isCloudInit, printDrive, sizeOf, type Drive } from "../qemu/drives/drive.js";
import { isDriveKey, isUnusedKey } from "../qemu/schema/slots.js";

/** All the ways in which a configuration refers to one volume. */
export interface Reference {
  readonly volid: string;
  /** The drive's key, unless the volume is only unused or a saved state. */
  drive?: string;
  /** As its line says. */
  size?: number | undefined;
  cdrom: boolean;
  cloudInit?: boolean;
  replicate?: boolean;
  /** Marked `shared=1` in its line. */
  shared?: boolean;
  attached?: boolean;
  unused?: boolean;
  pending?: boolean;
  vmstate?: boolean;
  readonly snapshots: string[];
}

function volumesOf(values: Values): [string, Drive][] {
  const drives = drivesOf(values, { unused: true });
  return values.vmstate === undefined ? drives : [...drives, ["vmstate", { file: values.vmstate }]];
}

/** The volumes of a configuration, its pending changes and its snapshots, sorted by ID. */
export function referencesOf({ values, pending, snapshots }: VmConfig): Reference[] {
  const references = new Map<string, Reference>();
  const visit = (section: Values, snapshot?: string): void => {
    for (const [key, drive] of volumesOf(section)) {
      const reference = references.get(drive.file) ?? { volid: drive.file, cdrom: true, snapshots: [] };
      references.set(drive.file, reference);
      reference.cdrom &&= isCdrom(drive);
      reference.cloudInit ||= isCloudInit(drive);
      reference.replicate ||= drive.replicate !== "0";
      reference.shared ||= drive.shared === "1";
      reference.unused ||= isUnusedKey(key);
      reference.attached ||= section === values && !reference.unused;
      reference.pending ||= section === pending;
      reference.vmstate ||= key === "vmstate";
      reference.size ??= sizeOf(drive) || undefined;
      if (isDriveKey(key)) reference.drive = key;
      if (snapshot !== undefined) reference.snapshots.push(snapshot);
    }
  };
  visit(values);
  visit(pending);
  for (const [name, section] of snapshots) visit(section, name);
  return [...references.values()].sort((a, b) => (a.volid < b.volid ? -1 : 1));
}

/** Replaces volume IDs in every section. */
export function renameVolumes({ values, pending, snapshots }: VmConfig, newIds: ReadonlyMap<string, string>): void {
  for (const section of [values, pending, ...snapshots.values()]) {
    for (const [key, drive] of volumesOf(section)) {
      const file = newIds.get(drive.file);
      if (file !== undefined) section[key] = printDrive({ ...drive, file });
    }
  }
}
