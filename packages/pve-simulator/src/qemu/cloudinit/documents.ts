import { createHash } from "node:crypto";
import type { Properties } from "../../schema/check.js";
import { windowsVersion } from "../config/hardware.js";
import { propertiesOf, type Values } from "../config/values.js";
import { isNetKey } from "../schema/slots.js";
import { sshKeyLines } from "./ssh-keys.js";

/** The node's own resolver, which a VM inherits. */
const hostResolver = { search: "example.test", server: "192.0.2.53" };

type Lines = (string | false | undefined)[];
const document = (lines: Lines): string => lines.map((line) => (typeof line === "string" ? `${line}\n` : "")).join("");
const words = (text: string): string[] => text.split(/\s+/).filter((word) => word !== "");

const isNoCloud = ({ citype, ostype }: Values): boolean =>
  citype ? citype === "nocloud" : windowsVersion(ostype) === 0;

export function userData(values: Values, vmid: number): string {
  const { name = `VM${vmid}`, searchdomain, ciuser, cipassword, sshkeys, ciupgrade } = values;
  return document([
    "#cloud-config",
    `hostname: ${name.replace(/\..*/, "")}`,
    "manage_etc_hosts: true",
    `fqdn: ${searchdomain && !name.includes(".") ? `${name}.${searchdomain}` : name}`,
    ciuser && `user: ${ciuser}`,
    ciuser === "root" && "disable_root: False",
    cipassword && `password: ${cipassword}`,
    ...(sshkeys === undefined ? [] : ["ssh_authorized_keys:", ...sshKeyLines(sshkeys).map((key) => `  - ${key}`)]),
    "chpasswd:\n  expire: False",
    ciuser !== "root" && "users:\n  - default",
    ciupgrade !== "0" && "package_upgrade: true",
  ]);
}

export function metaData(values: Values, vmid: number): string {
  const id = createHash("sha1")
    .update(userData(values, vmid) + networkData(values))
    .digest("hex");
  if (isNoCloud(values)) return `instance-id: ${id}\n`;
  return `{\n     "uuid": "${id}",\n     "network_config": { "content_path": "/content/0000" }\n}\n`;
}

export function networkData(values: Values): string {
  const servers = words(values.nameserver ?? hostResolver.server);
  const domains = words(values.searchdomain ?? hostResolver.search);
  const nics = Object.keys(values)
    .filter((key) => isNetKey(key) && `ipconfig${key.slice(3)}` in values)
    .sort()
    .map((key) => {
      const settings = propertiesOf("ipconfig0", values[`ipconfig${key.slice(3)}`]);
      const mac = propertiesOf(key, values[key]).macaddr?.toLowerCase();
      return {
        name: `eth${key.slice(3)}`,
        mac,
        ...addressesOf(settings),
      };
    });
  if (!isNoCloud(values)) {
    return document([
      "auto lo\niface lo inet loopback\n",
      servers.length > 0 && `        dns_nameservers ${servers.join(" ")}`,
      domains.length > 0 && `        dns_search ${domains.join(" ")}`,
      ...nics.flatMap(interfacesStanza),
    ]);
  }
  const list = (title: string, items: string[]): Lines =>
    items.length === 0 ? [] : [`      ${title}:`, ...items.map((item) => `      - '${item}'`)];
  return document([
    "version: 1\nconfig:",
    ...nics.flatMap(noCloudEntry),
    "    - type: nameserver",
    ...list("address", servers),
    ...list("search", domains),
  ]);
}

/** DHCP if nothing is said, and no address at all if a gateway comes with an automatic one. */
function addressesOf(settings: Properties): Properties {
  const { ip, gw, ip6, gw6 } = settings;
  if ((gw && ip === "dhcp") || (gw6 && !ip6?.includes("/"))) return {};
  return ip || ip6 ? settings : { ip: "dhcp", ip6: "dhcp" };
}

function splitCidr(cidr: string): { address: string; prefix: string; netmask: string } {
  const [address = "", prefix = ""] = cidr.split("/");
  const octet = (index: number): number => 256 - 2 ** (8 - Math.max(0, Math.min(8, Number(prefix) - 8 * index)));
  return { address, prefix, netmask: [0, 1, 2, 3].map(octet).join(".") };
}

function noCloudEntry({ name, mac, ip, gw, ip6, gw6 }: Properties): Lines {
  const subnet = (type: string, fields: Properties = {}): Lines => [
    `      - type: ${type}`,
    ...Object.entries(fields).map(([field, value]) => value && `        ${field}: '${value}'`),
  ];
  const { address, netmask } = splitCidr(ip ?? "");
  const automatic6 = ip6 === "dhcp" ? "dhcp6" : ip6 === "auto" ? "ipv6_slaac" : undefined;
  return [
    `    - type: physical\n      name: ${name}\n      mac_address: '${mac}'\n      subnets:`,
    ...(ip === undefined ? [] : ip === "dhcp" ? subnet("dhcp4") : subnet("static", { address, netmask, gateway: gw })),
    ...(ip6 === undefined ? [] : automatic6 ? subnet(automatic6) : subnet("static6", { address: ip6, gateway: gw6 })),
  ];
}

function interfacesStanza({ name, ip, gw, ip6, gw6 }: Properties): Lines {
  const stanza = (family: "inet" | "inet6", setting: string | undefined, gateway: string | undefined): Lines => {
    if (setting === undefined) return [];
    if (!setting.includes("/")) return [`iface ${name} ${family} ${setting}`];
    const { address, prefix, netmask } = splitCidr(setting);
    return [
      `iface ${name} ${family} static\n        address ${address}`,
      `        netmask ${family === "inet" ? netmask : prefix}`,
      gateway && `        gateway ${gateway}`,
    ];
  };
  return [`auto ${name}`, ...stanza("inet", ip, gw), ...stanza("inet6", ip6, gw6)];
}
