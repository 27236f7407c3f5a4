import type { PendingReading } from "@terramox/pve-client";
import { parseBoolean, parseProperties, parseSlot, type ConfigBody, type VmConfig } from "@terramox/pve-client/config";
import { parseDrive, type Drive } from "@terramox/vm-subblocks";

/** One reading of a VM's config. */
export interface Reading extends PendingReading {
  readonly node: string;
  readonly id: number;
}

/** A VM as it was last seen. */
export interface LiveVm extends Reading {
  readonly isRunning: boolean;
}

export function isOn(config: VmConfig, key: "template" | "protection"): boolean {
  return parseBoolean(config[key]) ?? false;
}

export function hasAgent(config: VmConfig): boolean {
  return parseBoolean(parseProperties("agent", config.agent).get("enabled")) ?? false;
}

export function drivesOf(config: VmConfig): (readonly [slot: string, drive: Drive])[] {
  return Object.entries(config).flatMap(([slot, line]) => {
    const drive = parseDrive(slot, line);
    return drive === undefined ? [] : [[slot, drive] as const];
  });
}

/** The volumes under `unusedN`, in the order of N. */
export function unusedVolumes(config: VmConfig): string[] {
  return Object.keys(config)
    .filter((key) => key.startsWith("unused"))
    .sort((a, b) => (parseSlot(a)?.index ?? 0) - (parseSlot(b)?.index ?? 0))
    .flatMap((key) => parseProperties(key, config[key]).get("file") ?? []);
}

/**
 * The config as it will be. A resize does not reach a drive's pending line, so there the size in effect counts.
 */
export function withTrueSizes({ config, changes }: PendingReading): VmConfig {
  const corrected = changes.flatMap(({ key, current, pending }) => {
    const [now, next] = [parseDrive(key, current), parseDrive(key, pending)];
    if (now?.bytes === undefined || now.file !== next?.file || now.bytes === next.bytes) return [];
    return [[key, `${pending?.replace(/,size=[^,]*/, "")},size=${parseProperties(key, current).get("size")}`] as const];
  });
  return corrected.length === 0 ? config : { ...config, ...Object.fromEntries(corrected) };
}

/** A config with a request's keys set and deleted. */
export function applied(config: VmConfig, body: ConfigBody): VmConfig {
  return Object.fromEntries([...Object.entries(config).filter(([key]) => !body.deletes.has(key)), ...body.values]);
}

/** The slots that a config boots from, unless it has the old spelling. */
export function bootDevices(config: VmConfig): string[] {
  return parseProperties("boot", config.boot).get("order")?.split(";") ?? [];
}

/** The devices whose removal is pending, with their lines. They look gone in `config`, but the VM still has them. */
export function lingering({ changes }: PendingReading): (readonly [key: string, line: string])[] {
  return changes.flatMap(({ key, current, pending }) => {
    const isLeaving = pending === undefined || parseDrive(key, pending)?.kind !== parseDrive(key, current)?.kind;
    return isLeaving && current !== undefined ? [[key, current] as const] : [];
  });
}

/** The disks that the VM owns and has in a slot. */
export function ownDisks({ config, id }: Reading): string[] {
  return drivesOf(config).flatMap(([, { kind, ownerId, file }]) => (kind === "disk" && ownerId === id ? file : []));
}

/** The VM's own volumes that no slot holds, or will hold once what is pending is done. */
export function spareVolumes(vm: Reading): string[] {
  const attached = drivesOf(vm.config).map(([, { file }]) => file);
  const leaving = drivesOf(vm.current).filter(
    ([, { kind, ownerId, file }]) => kind === "disk" && ownerId === vm.id && !attached.includes(file),
  );
  return [...unusedVolumes(vm.config), ...leaving.map(([, { file }]) => file)];
}
