import { needs, route } from "../api/route.js";
import { configId, listOf, splitList } from "../schema/formats.js";
import { own } from "../schema/schema.js";
import type { Cluster } from "./cluster.js";
import { datacenterOptions, optionProperties } from "./options.js";
import { allowedTags } from "./tags.js";

export const optionRoutes = [
  route("GET /cluster/options", {
    permission: "all",
    params: {},
    handle({ cluster, caller }) {
      const isAuditor = caller.can("/", "Sys.Audit");
      const names = [...cluster.options.keys()].filter((name) => isAuditor || ["console", "tag-style"].includes(name));
      return {
        ...(isAuditor && { description: "", mac_prefix: "BC:24:11" }),
        ...Object.fromEntries(names.map((name) => [name, shown(cluster, name)])),
        "allowed-tags": allowedTags({ cluster, caller }),
      };
    },
  }),
  route("PUT /cluster/options", {
    permission: needs("/", "Sys.Modify"),
    params: { delete: { format: listOf(configId) } },
    options: datacenterOptions,
    handle({ cluster, params, options: sent }) {
      for (const [name, value] of sent) if (value !== null) cluster.options.set(name, value);
      for (const name of splitList(params.delete)) cluster.options.delete(name);
    },
  }),
];

/** Property strings are shown as objects, and lists of tags as arrays. */
function shown(cluster: Cluster, name: string): unknown {
  const value = cluster.options.get(name);
  const schemas = own(datacenterOptions, name)?.properties;
  if (name === "registered-tags") return splitList(value);
  if (!schemas || name === "bwlimit") return value;
  const part = (key: string, text: string | undefined): unknown =>
    key === "user-allow-list" ? splitList(text) : schemas[key]?.type === "boolean" ? Number(text) : text;
  return Object.fromEntries(
    Object.entries(optionProperties(cluster, name)).map(([key, text]) => [key, part(key, text)]),
  );
}
