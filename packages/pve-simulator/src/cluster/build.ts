import type { Cluster } from "./cluster.js";
import { Node } from "./node.js";

/** The login that every simulated cluster starts with. */
export const rootPassword = "oracle-password";

/** Fills an empty cluster with one node, as in the recordings. */
export function buildCluster(cluster: Cluster): void {
  const spec = { name: "pve", address: "192.0.2.10", cpus: 2, kvm: false, bridges: ["vmbr0", "vmbr1"] };
  cluster.nodes.set("pve", new Node(spec, cluster.clock));
  cluster.access.users.set("root@pam", { password: rootPassword, groups: new Set() });
  cluster.access.tokens.set("root@pam!tf", { secret: cluster.random.uuid(), separated: false });
  cluster.access.tokens.set("root@pam!noperm", { secret: cluster.random.uuid(), separated: true });
  cluster.access.pools.set("pool1", { vms: new Set(), storages: new Set() });
}
