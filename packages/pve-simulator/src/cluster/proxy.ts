import type { Cluster } from "./cluster.js";
import type { Node } from "./node.js";

/** The node that answers a call for `/nodes/NAME/...` which `entry` received. */
export async function reachNode(cluster: Cluster, entry: Node, name: string): Promise<Node> {
  return name === "localhost" ? entry : cluster.node(name);
}
