import { Caller } from "../access/caller.js";
import type { Cluster } from "../cluster/cluster.js";
import { ApiError } from "../core/errors.js";
import { parseConfig } from "../qemu/config/file.js";
import { entriesOf, type Values } from "../qemu/config/values.js";
import { drivesOf, isRemovable } from "../qemu/drives/drive.js";
import { Vm } from "../qemu/vm.js";
import { splitVolid, type VolumeData } from "../storage/volume.js";

/** The volume behind a drive. */
export interface StoredDisk {
  readonly volid: string;
  /** In bytes. The `size=` in the drive's line may differ. */
  readonly size: number;
  readonly format: string;
  readonly data: VolumeData;
}

/** A VM as it is stored at one moment. All values are the text of the file, `cipassword` too. */
export interface StoredVm {
  readonly vmid: number;
  readonly node: string;
  readonly status: "running" | "paused" | "stopped";
  /** Changes with every start, so it tells whether the VM was restarted. */
  readonly pid: number | undefined;
  readonly pool: string | undefined;
  /** The text of `VMID.conf`. */
  readonly file: string;
  /** The keys in effect, without pending changes. */
  readonly config: Readonly<Record<string, string>>;
  /** Pending changes. A pending deletion is `null`. */
  readonly pending: Readonly<Record<string, string | null>>;
  readonly snapshots: readonly string[];
  /** By key, `unusedN` and cloud-init included. A drive whose volume has gone is left out. */
  readonly disks: Readonly<Record<string, StoredDisk>>;
}

/** Looks at VMs, and changes them behind the API's back. */
export class VmControl {
  readonly #cluster: Cluster;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** In ascending order. */
  ids(): number[] {
    const vms = [...this.#cluster.guests.values()].filter(({ type }) => type === "qemu");
    return vms.map(({ vmid }) => vmid).sort((a, b) => a - b);
  }

  has(vmid: number): boolean {
    return this.#cluster.guests.get(vmid)?.type === "qemu";
  }

  /** Throws if there is no such VM. */
  get(vmid: number): StoredVm {
    const vm = this.#vm(vmid);
    const { file, node, process } = vm.requireOnNode();
    const { values, pending, deletes, snapshots } = parseConfig(file);
    return {
      vmid,
      node,
      status: process === undefined ? "stopped" : process.state === "running" ? "running" : "paused",
      pid: process?.pid,
      pool: this.#cluster.access.poolOf(vmid),
      file,
      config: Object.fromEntries(entriesOf(values)),
      pending: Object.fromEntries<string | null>([
        ...entriesOf(pending),
        ...[...deletes.keys()].map((key) => [key, null] as const),
      ]),
      snapshots: [...snapshots.keys()],
      disks: disksOf(vm, values),
    };
  }

  /**
   * Sets keys in the file, or with `null` removes them, as an editor on the host would: no lock, privilege or format is
   * checked, nothing becomes pending and no volume is touched.
   */
  edit(vmid: number, changes: Readonly<Record<string, string | number | null>>): void {
    const vm = this.#vm(vmid);
    const config = vm.load();
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) delete config.values[key];
      else config.values[key] = String(value);
    }
    vm.save(config);
  }

  #vm(vmid: number): Vm {
    const cluster = this.#cluster;
    const guest = cluster.guests.get(vmid);
    if (guest?.type !== "qemu") throw new Error(`The simulator has no VM ${vmid}.`);
    return new Vm({ cluster, node: cluster.node(guest.node), caller: new Caller(cluster.access, "root@pam") }, vmid);
  }
}

function disksOf(vm: Vm, values: Values): Record<string, StoredDisk> {
  const disks: Record<string, StoredDisk> = {};
  for (const [key, drive] of drivesOf(values, { unused: true })) {
    const storage = splitVolid(drive.file)?.storage;
    if (isRemovable(drive) || storage === undefined || !vm.cluster.storages.has(storage)) continue;
    try {
      const volume = vm.storage.find(drive.file);
      if (volume) disks[key] = { volid: volume.volid, size: volume.size, format: volume.format, data: volume.data };
    } catch (error) {
      // A seeded config may have a name that its storage cannot parse.
      if (!(error instanceof ApiError)) throw error;
    }
  }
  return disks;
}
