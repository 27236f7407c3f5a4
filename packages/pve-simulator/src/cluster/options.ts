import { settableKeys } from "../qemu/schema/keys.js";
import { cidr } from "../qemu/schema/formats.js";
import { parseProperties, type Properties } from "../schema/check.js";
import { matching } from "../schema/formats.js";
import { flag, oneOf, own, text, type Schema, type Schemas } from "../schema/schema.js";
import type { Cluster } from "./cluster.js";

const limit: Schema = { type: "number", minimum: 0 };
const tags: Schema = { pattern: /^\w[\w+.-]*(;\w[\w+.-]*)*$/ };
const link: Schema = {
  properties: { type: { ...oneOf("secure insecure"), defaultKey: true, required: true }, network: { format: cidr } },
};

/** The datacenter options. Only `bwlimit`, `mac_prefix`, `next-id` and those about tags have an effect here. */
export const datacenterOptions: Schemas = {
  bwlimit: { properties: { clone: limit, default: limit, migration: limit, move: limit, restore: limit } },
  "consent-text": { maxLength: 65536 },
  console: oneOf("applet vv html5 xtermjs"),
  crs: text,
  description: { maxLength: 65536 },
  email_from: text,
  fencing: oneOf("watchdog hardware both"),
  ha: { properties: { shutdown_policy: { ...oneOf("freeze failover conditional migrate"), required: true } } },
  http_proxy: { pattern: /^http:\/\/.*$/ },
  keyboard: { ...settableKeys.keyboard },
  language: oneOf("ar ca da de en es eu fa fr hr he it ja ka kr nb nl nn pl pt_BR ru sl sv tr ukr zh_CN zh_TW"),
  mac_prefix: {
    format: matching(
      /^[a-f0-9][02468ace](:[a-f0-9]{2}){0,2}:?$/i,
      () => "value is not a valid unicast MAC address prefix",
    ),
  },
  max_workers: { type: "integer", minimum: 1 },
  migration: link,
  migration_unsecure: flag,
  "next-id": {
    properties: {
      lower: { type: "integer", minimum: 100, maximum: 999999999 },
      upper: { type: "integer", minimum: 100, maximum: 1e9 },
    },
  },
  notify: text,
  "registered-tags": tags,
  replication: link,
  "tag-style": {
    properties: {
      "case-sensitive": flag,
      "color-map": text,
      ordering: oneOf("config alphabetical"),
      shape: oneOf("full circle dense none"),
    },
  },
  u2f: { properties: { appid: text, origin: text } },
  "user-tag-access": { properties: { "user-allow": oneOf("none list existing free"), "user-allow-list": tags } },
  webauthn: { properties: { "allow-subdomains": flag, id: text, origin: text, rp: text } },
};

/** The keys of a datacenter option that is a property string. */
export function optionProperties(cluster: Cluster, name: string): Properties {
  const line = cluster.options.get(name);
  return line === undefined ? {} : parseProperties(own(datacenterOptions, name)?.properties ?? {}, line);
}
