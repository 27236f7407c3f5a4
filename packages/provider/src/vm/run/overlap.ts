import { parseProperties, propertySpec, type VmConfig } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import type { Step } from "../decide/step.js";

/** The key in which a step would undo what someone else has changed between two readings. */
export function overlap(step: Step, before: VmConfig, now: VmConfig): string | undefined {
  if ("slot" in step) {
    return parseDrive(step.slot, before[step.slot])?.file === parseDrive(step.slot, now[step.slot])?.file
      ? undefined
      : step.slot;
  }
  if (step.kind !== "write") return undefined;
  const { values, deletes } = step.body;
  return [...deletes, ...values.keys()].find((key) => {
    if (before[key] === now[key]) return false;
    if (deletes.has(key) || propertySpec(key)?.properties === undefined || key === "numa") return true;
    const [old, theirs, ours] = [before[key], now[key], values.get(key)].map((text) => parseProperties(key, text));
    const names = [...(old?.keys() ?? []), ...(theirs?.keys() ?? [])];
    return names.some((name) => old?.get(name) !== theirs?.get(name) && ours?.get(name) !== theirs?.get(name));
  });
}
