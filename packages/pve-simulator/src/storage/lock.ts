import type { Context } from "../api/route.js";
import { fail } from "../core/errors.js";
import type { LockOptions } from "../core/locks.js";

type Place = Pick<Context, "cluster" | "node">;

/** Takes the lock under which volumes are made and removed: the node's own, or the cluster's for a shared storage. */
export function lockStorage({ cluster, node }: Place, id: string): Promise<() => void> {
  if (!cluster.storages.config(id).shared) return node.locks.acquire(`/var/lock/pve-manager/pve-storage-${id}`);
  if (!node.quorate) fail(`cfs-lock 'storage-${id}' error: no quorum!`);
  const [keeper = node] = cluster.nodes.values();
  const options: LockOptions = { timeoutText: `cfs-lock 'storage-${id}' error: got lock request timeout` };
  return keeper.locks.acquire(`/etc/pve/priv/lock/storage-${id}`, options);
}

/** Runs `action` under the storage's lock. */
export async function withStorageLock<T>(place: Place, id: string, action: () => T | Promise<T>): Promise<T> {
  const release = await lockStorage(place, id);
  try {
    return await action();
  } finally {
    release();
  }
}
