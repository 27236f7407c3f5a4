import type { Cluster } from "../cluster/cluster.js";
import { lockFileOf } from "../qemu/vm.js";
import { lockStorage } from "../storage/lock.js";
import { VmControl } from "./vms.js";

/** Holds locks as another process would. Each method gives the function that lets go. */
export interface LockControls {
  /** Puts `lock: REASON` in a VM's configuration, `backup` unless given. Changes then fail at once with `VM is locked`. */
  hold(vmid: number, reason?: string): () => void;
  /** Takes a VM's lock file. Changes then wait for 10 s and fail with `can't lock file`. */
  holdFile(vmid: number): Promise<() => void>;
  /** Takes the lock under which a storage makes and removes volumes, on the first node unless given. */
  holdStorage(storage: string, node?: string): Promise<() => void>;
}

export function createLockControls(cluster: Cluster): LockControls {
  const [firstNode = ""] = cluster.nodes.keys();
  const vms = new VmControl(cluster);
  return {
    hold(vmid, reason = "backup") {
      vms.edit(vmid, { lock: reason });
      return () => vms.edit(vmid, { lock: null });
    },
    holdFile: (vmid) => cluster.node(cluster.guests.get(vmid)?.node ?? firstNode).locks.acquire(lockFileOf(vmid)),
    holdStorage: (storage, node = firstNode) => lockStorage({ cluster, node: cluster.node(node) }, storage),
  };
}
