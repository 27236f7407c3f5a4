import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** One VM configuration file. */
export interface Sample {
  readonly name: string;
  readonly path: string;
  readonly text: string;
  /** The VM ID that it is named after or that its volumes bear, if any. */
  readonly id: number | undefined;
}

export const OWN_FOLDER = join(import.meta.dirname, "fixtures/vm-configs");
export const REAL_FOLDER = process.env.TERRAMOX_VM_CONFIGS;
/** Those files cannot be part of this repository, so their tests are skipped without the folder. */
export const needsRealFolder = Boolean(REAL_FOLDER);

export function samplesIn(folder: string | undefined): Sample[] {
  if (!folder) throw new Error("TERRAMOX_VM_CONFIGS must name a folder of VM configuration files.");
  const names = readdirSync(folder).filter((name) => name.endsWith(".conf"));
  if (names.length === 0) throw new Error(`${folder} has no .conf file.`);
  return names.sort().map((name) => {
    const path = join(folder, name);
    const text = readFileSync(path, "utf8");
    const [, id] = /^(\d{3,})\.conf$/.exec(name) ?? /[:/](?:vm|base)-(\d{3,})-[^/\n]*$/m.exec(text) ?? [];
    return { name, path, text, id: id === undefined ? undefined : Number(id) };
  });
}

/** The volume or device in each disk slot, but for another VM ID's. Read from the text, without the provider's parsers. */
export function disksIn(text: string, id: number): Record<string, string> {
  const [main] = text.split(/^\[/m);
  const lines = [...main.matchAll(/^((?:ide|sata|scsi|virtio|efidisk|tpmstate)\d+):\s*(.+?)\s*$/gm)];
  const disks = lines.flatMap(([, slot, line]) => {
    const file = line.split(",").find((part) => /^(file=|volume=|[^=]+$)/.test(part));
    const owner = Number(/(?:vm|base)-(\d+)-[^/]*$/.exec(file)?.[1] ?? id);
    const isDisk = !/media=cdrom|cloudinit|^(none|cdrom)\b/.test(line) && (owner === id || /^(efi|tpm)/.test(slot));
    return isDisk ? [[slot, file.replace(/^(file|volume)=/, "")]] : [];
  });
  return Object.fromEntries(disks);
}

/** The same, from a state. */
export function disksOf({ disk, efi_disk, tpm_state }): Record<string, string> {
  const slots = Object.entries({ ...disk, efidisk0: efi_disk, tpmstate0: tpm_state });
  return Object.fromEntries(slots.flatMap(([slot, drive]) => (drive ? [[slot, drive["volume_id"]]] : [])));
}
