import type { Target } from "../support/target.js";
import type { Attributes, Keys, Sample } from "./sample.js";
import { mapEntries, mapLeaves } from "./values.js";

/** One sample on one resource, with a VM to itself. */
export interface Subject {
  readonly sample: Sample<Attributes>;
  readonly type: "proxmox_vm" | "proxmox_cloned_vm";
  readonly name: string;
  readonly address: string;
  readonly id: number;
  /** The template of a clone. */
  readonly sourceId: number;
}

/** MAC addresses, UUIDs and volume numbers. */
export const ASSIGNED = /[\dA-F]{2}(:[\dA-F]{2}){5}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|disk-\d+/g;
/** Proxmox writes these by itself. They count only where a sample has them. */
const INCIDENTAL = /^(boot|smbios1|vmgenid|meta|unused\d+)$/;

/** Puts the target's storage and bridge in place of the table's. */
export function localized(value: Attributes, { storage, bridge }: Target): Attributes {
  return mapLeaves(value, (leaf) =>
    typeof leaf === "string" ? leaf.replace("local-lvm", storage).replace("vmbr0", bridge) : leaf,
  );
}

/** Puts the table's names and placeholders in place of the target's, and of what Proxmox assigned. */
export function generalized(keys: Keys, { id, sourceId, sample }: Subject, { storage, bridge }: Target): Keys {
  return mapEntries(keys, (text, key) => {
    if (INCIDENTAL.test(key) && !(key in sample.some.keys)) return undefined;
    if (key === "name" && text === `Copy-of-VM-${sourceId}`) return undefined;
    return (
      text
        .replace(ASSIGNED, (found) => (found.startsWith("disk") ? "disk-N" : found.includes(":") ? "MAC" : "UUID"))
        .replace(new RegExp(`(?<=vm-|:)${id}(?=[-/])`, "g"), "ID")
        .replace(new RegExp(`^${storage}:(?:ID/)?(vm-[\\w-]+)(\\.\\w+)?`), "local-lvm:$1")
        .replace(`bridge=${bridge}`, "bridge=vmbr0")
        // A UUID that is generated after the texts stands last.
        .replace(/^(.*),(uuid=UUID)$/, "$2,$1")
    );
  });
}

/** A subject's writes as one record. A key that is written twice shows both texts, and so matches nothing. */
export function sentTo({ id }: Subject, sim: NonNullable<Target["sim"]>): Keys {
  const sent: Record<string, string> = {};
  function note(params: Record<string, unknown>): void {
    for (const [key, text] of Object.entries(params)) sent[key] = key in sent ? `${sent[key]},${text}` : String(text);
  }
  for (const { method, path, params } of sim.requests.writes()) {
    const { digest: _, vmid, newid, ...rest } = params;
    const [, inPath, call = "/config"] = /\/qemu\/(\d+)(.*)$/.exec(path) ?? [];
    if (Number(newid ?? inPath ?? vmid) !== id) continue;
    if (call === "/config") note(rest);
    else if (call === "/clone") note(mapEntries(rest, (text, key) => (key === "full" ? undefined : text)));
    else
      note({
        [`${method} ${call}`]: Object.entries(rest)
          .map((pair) => pair.join("="))
          .sort()
          .join(" "),
      });
  }
  return sent.delete === undefined ? sent : { ...sent, delete: sent.delete.split(",").sort().join() };
}
