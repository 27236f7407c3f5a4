import { formatSize, parseSize } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import type { Target } from "../support/target.js";
import type { Attributes, Keys, Sample } from "./sample.js";
import { mapEntries, mapLeaves } from "./values.js";

/** One sample on one resource, with a guest to itself. */
export interface Subject {
  readonly sample: Sample<Attributes>;
  readonly isClone: boolean;
  readonly name: string;
  readonly address: string;
  readonly id: number;
  /** The template of a clone. */
  readonly sourceId: number;
}

/** MAC addresses, UUIDs and volume numbers. */
export const ASSIGNED = /[\dA-F]{2}(:[\dA-F]{2}){5}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|disk-\d+/g;
/** Proxmox writes these by itself. They count only where a sample has them. */
const INCIDENTAL = {
  vm: /^(boot|smbios1|vmgenid|meta|unused\d+)$/,
  container: /^(arch|ostype|memory|swap|unprivileged|rootfs|ostemplate|unused\d+)$/,
};
const MARK = /\s*<!-- terramox \S+ -->\s*$/;

/** Puts the target's storage and bridge in place of the table's. */
export function localized(value: Attributes, { storage, bridge }: Target): Attributes {
  return mapLeaves(value, (leaf) =>
    typeof leaf === "string" ? leaf.replace("local-lvm", storage).replace("vmbr0", bridge) : leaf,
  );
}

/** Puts the table's names and placeholders in place of the target's, and of what Proxmox assigned. */
export function generalized(keys: Keys, { id, sourceId, sample }: Subject, { storage, bridge }: Target): Keys {
  return mapEntries(keys, (text, key) => {
    if (INCIDENTAL[sample.kind ?? "vm"].test(key) && !(key in sample.some.keys)) return undefined;
    if (key === "name" && text === `Copy-of-VM-${sourceId}`) return undefined;
    const own = sample.kind === "container" ? ofContainer(text, key) : text;
    return (
      own
        ?.replace(ASSIGNED, (found) => (found.startsWith("disk") ? "disk-N" : found.includes(":") ? "MAC" : "UUID"))
        .replace(new RegExp(`(?<=vm-|:)${id}(?=[-/])`, "g"), "ID")
        .replace(new RegExp(`^${storage}:(?:ID/)?(vm-[\\w-]+)(\\.\\w+)?`), "local-lvm:$1")
        .replace(`bridge=${bridge}`, "bridge=vmbr0")
        .replace("freeze-fs-on-backup=", "freeze-fs=")
        // A UUID that is generated after the texts stands last.
        .replace(/^(.*),(uuid=UUID)$/, "$2,$1")
    );
  });
}

/** A container's value without the mark and the name that it got by itself, and with the parts of a line sorted. */
function ofContainer(text: string, key: string): string | undefined {
  if (key === "description") return text.replace(MARK, "") || undefined;
  if (key === "hostname" && /^CT\d+$/.test(text)) return undefined;
  if (!/^(rootfs|features|(mp|net|dev)\d+)$/.test(key)) return text;
  const parts = text.split(",");
  return [...parts.filter((part) => !part.includes("=")), ...parts.filter((part) => part.includes("=")).sort()].join();
}

/** What a container's write amounts to. A root is asked for, and notes are inherited or removed, beside the mark. */
function asWritten({ description, rootfs, ...rest }: Record<string, unknown>, call: "create" | "clone" | "update") {
  const isBlank = String(description).replace(MARK, "") === "";
  const root =
    call === "create"
      ? String(rootfs).replace(/:1(,.+)$|:1$/, (_, options) => (options ? `:vm-ID-disk-N,size=1G${options}` : ""))
      : rootfs;
  return {
    ...rest,
    ...(String(root).includes(":") && { rootfs: root }),
    ...(description !== undefined && !isBlank && call !== "clone" && { description }),
    ...(isBlank && call === "update" && { delete: [rest.delete, "description"].filter(Boolean).join() }),
  };
}

/** A VM's write without its mark: a generated UUID, a clone's marked notes, and the return to the `inherited` ones. */
function withoutMark(params: Record<string, unknown>, call: "create" | "clone" | "update", inherited?: string) {
  return mapEntries(params, (text, key) => {
    if (call === "create" && key === "smbios1" && /^uuid=[^,]+$/.test(text)) return undefined;
    if (key === "description") return (call === "clone" ? MARK.test(text) : text === inherited) ? undefined : text;
    if (key !== "delete" || inherited !== "") return text;
    return text.replace(/^description,?|,description\b/, "") || undefined;
  });
}

/** `keys` with the size that the storage has made of each volume, where Proxmox lists that and not the one asked for. */
export async function measured(keys: Keys, config: Keys, target: Target): Promise<Keys> {
  const SIZE = /(?<=,size=)\w+/;
  const result = { ...keys };
  for (const [key, line] of Object.entries(keys)) {
    const drive = parseDrive(key, config[key]);
    const asked = parseSize(SIZE.exec(line)?.[0]);
    if (
      drive?.bytes === undefined ||
      asked === undefined ||
      drive.bytes <= asked ||
      drive.bytes > asked + 16 * 1024 ** 2
    )
      continue;
    if (drive.bytes === (await target.sizeOf(drive.file))) result[key] = line.replace(SIZE, formatSize(drive.bytes));
  }
  return result;
}

/** A subject's writes as one record. A key that is written twice shows both texts, and so matches nothing. */
export function sentTo({ id, sample }: Subject, sim: NonNullable<Target["sim"]>): Keys {
  const sent: Record<string, string> = {};
  let inherited: string | undefined;
  function note(params: Record<string, unknown>): void {
    for (const [key, text] of Object.entries(params)) sent[key] = key in sent ? `${sent[key]},${text}` : String(text);
  }
  for (const { method, path, params, status } of sim.requests.writes()) {
    // 8.4 refuses a newer spelling before it does anything, and is then sent its own.
    if (status === 400 && String(params.agent).includes("freeze-fs=")) continue;
    const { digest: _, vmid, newid, ...all } = params;
    const [, inPath, call = "/config"] = /\/(?:qemu|lxc)\/(\d+)(.*)$/.exec(path) ?? [];
    if (Number(newid ?? inPath ?? vmid) !== id) continue;
    const how = vmid ? "create" : newid ? "clone" : "update";
    const rest = sample.kind === "container" ? asWritten(all, how) : withoutMark(all, how, inherited);
    // The write after a clone takes its mark out.
    if (call === "/clone") inherited = String(all.description).replace(MARK, "");
    else if (call === "/config") inherited = undefined;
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
