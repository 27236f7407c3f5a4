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
