import { bool, list, nestedList, number, string, types } from "@terramox/attribute";
import { provider } from "../connection/index.js";
import { compareNames } from "./order.js";

const computed = true;

export const nodes = provider.dataSource({
  description:
    "The nodes of the cluster, by name. The figures are null for a node that is offline, and without `Sys.Audit` on it.",
  schema: {
    names: list(types.string, { computed, description: "The names of all nodes, online or not." }),
    nodes: nestedList(
      {
        name: string({ computed, description: "The node's name." }),
        online: bool({ computed, description: "Whether the node is up and part of the cluster." }),
        cpu_count: number({ computed, description: "The number of logical CPUs." }),
        cpu_utilization: number({ computed, description: "The present load, from 0 to 1." }),
        memory_total: number({ computed, description: "The installed memory in bytes." }),
        memory_used: number({ computed, description: "The memory in use in bytes." }),
        uptime: number({ computed, description: "Seconds since the node started." }),
        tls_fingerprint: string({ computed, description: "The SHA-256 fingerprint of the node's certificate." }),
      },
      { computed, description: "The nodes, in the order of `names`." },
    ),
  },
  async read({ data, signal }) {
    const found = (await data.client.cluster.nodes({ signal })).sort((a, b) => compareNames(a.name, b.name));
    return {
      names: found.map(({ name }) => name),
      nodes: found.map((node) => ({
        name: node.name,
        online: node.status === "online",
        cpu_count: node.cpuCount,
        cpu_utilization: node.cpuUsage,
        memory_total: node.memoryBytes,
        memory_used: node.memoryUsedBytes,
        uptime: node.uptimeSeconds,
        tls_fingerprint: node.fingerprint,
      })),
    };
  },
});
