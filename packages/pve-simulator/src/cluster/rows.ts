import type { Context } from "../api/route.js";
import { capacity } from "../storage/capacity.js";
import type { StorageDefinition } from "../storage/volume.js";
import type { Node } from "./node.js";

/** The memory that every node reports. It never runs out. */
export const memory = { total: 25273536512, used: 2128752640 };

/** A node in a cluster-wide list, as the context's node sees it. Figures need `Sys.Audit`. */
export function nodeRow({ cluster, node: viewer, caller }: Context, node: Node): object {
  const online = viewer.sees(node);
  const row = { id: `node/${node.name}`, node: node.name, type: "node", status: online ? "online" : "offline" };
  if (!online && !cluster.statistics.remembers(viewer.isCutOff ? viewer : node)) return row;
  if (!caller.can(`/nodes/${node.name}`, "Sys.Audit")) return { ...row, level: "" };
  const usage = { uptime: cluster.clock.seconds() - node.bootedAt, cpu: 0, mem: memory.used, disk: capacity.used };
  return { ...row, level: "", maxcpu: node.cpus, maxmem: memory.total, maxdisk: capacity.total, ...(online && usage) };
}

/** A storage on one node in a cluster-wide list. */
export function storageRow({ cluster }: Context, storage: StorageDefinition, node: Node): object {
  const figures = { status: "available", maxdisk: capacity.total, disk: capacity.used };
  return {
    id: `storage/${node.name}/${storage.id}`,
    type: "storage",
    storage: storage.id,
    node: node.name,
    plugintype: storage.type,
    shared: storage.shared ? 1 : 0,
    content: storage.content.join(","),
    ...(cluster.statistics.remembers(node) ? figures : { status: "unknown" }),
  };
}
