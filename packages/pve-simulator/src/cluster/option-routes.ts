import { needs, route } from "../api/route.js";
import { parseProperties, type Properties } from "../schema/check.js";
import { configId, listOf, matching, splitList } from "../schema/formats.js";
import { flag, own, text, type Schemas } from "../schema/schema.js";
import type { Cluster } from "./cluster.js";
import { configValue } from "./guest.js";

const limit = { type: "number", minimum: 0 } as const;

/** The datacenter options that bear on VMs. */
const options: Schemas = {
  bwlimit: { properties: { clone: limit, default: limit, migration: limit, move: limit, restore: limit } },
  description: { maxLength: 65536 },
  mac_prefix: {
    format: matching(
      /^[a-f0-9][02468ace](:[a-f0-9]{2}){0,2}:?$/i,
      () => "value is not a valid unicast MAC address prefix",
    ),
  },
  "next-id": {
    properties: {
      lower: { type: "integer", minimum: 100, maximum: 999999999 },
      upper: { type: "integer", minimum: 100, maximum: 1e9 },
    },
  },
  "tag-style": {
    properties: {
      "case-sensitive": flag,
      "color-map": text,
      ordering: { enum: ["config", "alphabetical"] },
      shape: { enum: ["full", "circle", "dense", "none"] },
    },
  },
};

/** The keys of a datacenter option that is a property string. */
export function optionProperties(cluster: Cluster, name: string): Properties {
  return parseProperties(own(options, name)?.properties ?? {}, cluster.options.get(name) ?? "");
}

export const optionRoutes = [
  route("GET /cluster/options", {
    permission: "all",
    params: {},
    handle({ cluster, caller }) {
      const visible = [...cluster.guests.values()].filter(({ vmid }) => caller.can(`/vms/${vmid}`, "VM.Audit"));
      const tags = new Set(visible.flatMap((guest) => splitList(configValue(guest, "tags"))));
      const names = [...cluster.options.keys()].filter((name) => name === "tag-style" || caller.can("/", "Sys.Audit"));
      return {
        ...(caller.can("/", "Sys.Audit") && { description: "", mac_prefix: "BC:24:11" }),
        ...Object.fromEntries(names.map((name) => [name, shown(cluster, name)])),
        "allowed-tags": [...tags].sort(),
      };
    },
  }),
  route("PUT /cluster/options", {
    permission: needs("/", "Sys.Modify"),
    params: { delete: { format: listOf(configId) } },
    options,
    handle({ cluster, params, options: sent }) {
      for (const [name, value] of sent) if (value !== null) cluster.options.set(name, value);
      for (const name of splitList(params.delete)) cluster.options.delete(name);
    },
  }),
];

function shown(cluster: Cluster, name: string): unknown {
  const schemas = own(options, name)?.properties;
  if (!schemas || name === "bwlimit") return cluster.options.get(name);
  const entries = Object.entries(optionProperties(cluster, name));
  return Object.fromEntries(
    entries.map(([key, value]) => [key, schemas[key]?.type === "boolean" ? Number(value) : value]),
  );
}
