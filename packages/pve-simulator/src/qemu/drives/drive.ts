import { fail } from "../../core/errors.js";
import { printProperties, type Properties } from "../../schema/check.js";
import { isTrue, propertiesOf, type Values } from "../config/values.js";
import { formatSize, parseSize } from "../schema/formats.js";
import { driveKeys, familyOf, isDriveKey, isUnusedKey } from "../schema/slots.js";

/** The parts of a drive line. */
export type Drive = Properties & { file: string };

const directions = ["", "_rd", "_wr"];

/** Undefined if the line is malformed, or its options contradict each other. */
export function tryParseDrive(key: string, line: string | undefined): Drive | undefined {
  const { file, ...options } = propertiesOf(key, line?.replace(/,(cyls|heads|secs|trans)=[^,]+/g, ""));
  if (file === undefined) return undefined;
  const has = (option: string): boolean => isTrue(options[option]);
  for (const direction of directions) {
    if (options[`bps${direction}`] === undefined) continue;
    if (options[`mbps${direction}`] !== undefined) return undefined;
    // Proxmox converts whether the limit was given, not the limit.
    options[`mbps${direction}`] = "0.000";
    delete options[`bps${direction}`];
  }
  const contradicts = (direction: string): boolean =>
    (has(`mbps${direction}_max`) && !has(`mbps${direction}`)) ||
    (has(`bps${direction}_max_length`) && !has(`mbps${direction}_max`)) ||
    (has(`iops${direction}_max_length`) && !has(`iops${direction}_max`)) ||
    (direction !== "" && ["mbps", "iops"].some((total) => has(total) && has(total + direction)));
  if (directions.some(contradicts)) return undefined;
  if (options.media === "cdrom" && (has("snapshot") || has("format") || familyOf(key) === "virtio")) return undefined;
  return { ...options, file };
}

export function parseDrive(key: string, line: string | undefined): Drive {
  return tryParseDrive(key, line) ?? fail(`unable to parse drive options for '${key}'`);
}

/** A line can be stored and yet be unreadable, such as a CD-ROM on VirtIO. Updates take it for a disk without a volume. */
export function driveOrBlank(key: string, line: string | undefined): Drive {
  return tryParseDrive(key, line) ?? { file: "" };
}

export function printDrive(drive: Drive): string {
  const size = sizeOf(drive);
  return printProperties({ ...drive, size: size === undefined ? undefined : formatSize(size) }, "file");
}

/** In bytes, as the line says. The volume may differ. */
export function sizeOf({ size }: Drive): number | undefined {
  return size === undefined ? undefined : parseSize(size);
}

/** The drives of a section in Proxmox's order, with its `unusedN` last if asked for. */
export function drivesOf(values: Values, { unused = false } = {}): [string, Drive][] {
  const rank = (key: string): number => (isDriveKey(key) ? driveKeys.indexOf(key) : 100 + Number(key.slice(6)));
  return Object.keys(values)
    .filter((key) => isDriveKey(key) || (unused && isUnusedKey(key)))
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((key): [string, Drive][] => {
      const drive = tryParseDrive(key, values[key]);
      return drive ? [[key, drive]] : [];
    });
}

/** True for a cloud-init drive too. */
export const isCdrom = (drive: Drive): boolean => drive.media === "cdrom";

export const isCloudInit = ({ file }: Drive): boolean =>
  /[:/](vm-\d+-)?cloudinit(\.(raw|qcow|qcow2|qed|vmdk|cloop))?$/.test(file);

/** A CD-ROM drive whose medium is not the VM's own. */
export const isRemovable = (drive: Drive): boolean => isCdrom(drive) && !isCloudInit(drive);

/** Reads `STORAGE:GIB`, the request for a new disk. */
export function parseAllocation({ file }: Drive): { storage: string; bytes: number } | undefined {
  const [, storage, gibibytes] = /^([^/:\s]+):(\d+(?:\.\d+)?)$/.exec(file) ?? [];
  return storage === undefined ? undefined : { storage, bytes: Math.ceil(Number(gibibytes) * 1024 ** 2) * 1024 };
}
