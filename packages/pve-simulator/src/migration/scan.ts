import type { Node } from "../cluster/node.js";
import { errorText, fail } from "../core/errors.js";
import type { VmConfig } from "../qemu/config/file.js";
import type { Vm } from "../qemu/vm.js";
import { splitVolid, type Volume } from "../storage/volume.js";
import { referencesOf, type Reference } from "./references.js";
import type { StorageMap } from "./storage-map.js";

/** One migration that was asked for. */
export interface Migration {
  readonly vm: Vm;
  readonly target: Node;
  readonly storageMap: StorageMap;
  readonly online: boolean;
  readonly withLocalDisks: boolean;
  /** Lets a VM go that uses its node's devices. */
  readonly force: boolean;
}

/** A volume that has to be copied to the target. */
export interface LocalVolume {
  readonly reference: Reference;
  readonly volume: Volume;
  /** The storage that it goes to. */
  readonly storage: string;
  /** QEMU mirrors it while the VM runs. Any other is copied as a file. */
  readonly mirrored: boolean;
}

/** Where a volume goes, or undefined if it is shared and stays. Refuses a storage that cannot take it. */
export function destinationOf(
  { vm, target, storageMap }: Omit<Migration, "online" | "withLocalDisks" | "force">,
  volid: string,
): string | undefined {
  const { storages } = vm.cluster;
  const { storage: source, content } = storages.parse(volid);
  const { shared } = vm.storage.enabled(source);
  const storage = shared ? source : storageMap.targetOf(source);
  if (!storages.on(target.name).enabled(storage).content.includes(content)) {
    fail(`${volid}: content type '${content}' is not available on storage '${storage}'`);
  }
  return shared ? undefined : storage;
}

/** Finds the volumes to copy. It logs every obstacle, and only then fails. */
export function scanVolumes(migration: Migration, config: VmConfig, log: (line: string) => void): LocalVolume[] {
  const found: LocalVolume[] = [];
  const obstacles: string[] = [];
  for (const reference of referencesOf(config)) {
    const { volid, snapshots, attached } = reference;
    if (volid === "none" || (volid.startsWith("/") && reference.shared)) continue;
    if (volid === "cdrom") {
      const where = attached ? "" : ` (referenced in snapshot - ${snapshots.join(", ")})`;
      obstacles.push(`can't migrate local cdrom drive${where}`);
      continue;
    }
    try {
      if (!splitVolid(volid)) fail("local file/device");
      const storage = destinationOf(migration, volid);
      if (storage === undefined) continue;
      const generated = reference.cloudInit || reference.drive === "tpmstate0";
      log(
        generated
          ? `found generated disk '${volid}' (in current VM config)`
          : `found local disk '${volid}' (${roleOf(reference)})`,
      );
      const mirrored = migration.vm.running && attached === true && !generated;
      if (mirrored && !migration.withLocalDisks)
        fail("can't live migrate attached local disks without with-local-disks option");
      found.push({ reference, volume: movable(migration.vm, reference), storage, mirrored });
    } catch (error) {
      obstacles.push(`can't migrate local disk '${volid}': ${errorText(error).trimEnd()}`);
    }
  }
  obstacles.forEach(log);
  if (obstacles.length > 0) fail("can't migrate VM - check log");
  for (const { volid, base } of found.map(({ volume }) => volume)) {
    if (base)
      fail(
        `can't migrate '${volid}' as it's a clone of '${base.name}' at /usr/share/perl5/PVE/QemuMigrate.pm line 586.`,
      );
  }
  return found;
}

function roleOf({ attached, unused, snapshots }: Reference): string {
  if (attached) return "attached";
  if (unused) return "unused";
  return snapshots.length > 0 ? "referenced by snapshot(s)" : "pending change";
}

function movable(vm: Vm, { volid, cdrom, cloudInit, vmstate, snapshots }: Reference): Volume {
  const volume = vm.storage.activate(volid);
  if (cloudInit) return volume;
  if (cdrom) fail("local cdrom image");
  if (volume.owner !== vm.vmid) fail(`owned by other VM (owner = VM ${volume.owner ?? ""})`);
  if (snapshots.length > 0 && !vmstate) {
    if (vm.running) fail("online storage migration not possible if non-replicated snapshot exists");
    if (volume.format !== "qcow2" && vm.cluster.storages.config(volume.storage).type !== "zfspool") {
      fail("non-migratable snapshot exists");
    }
  }
  if (vm.storage.hasLinkedClones(volid)) fail("referenced by linked clone(s)");
  return volume;
}
