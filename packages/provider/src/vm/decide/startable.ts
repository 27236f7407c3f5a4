import { isWhollyKnown, type Path } from "@terramox/attribute";
import { parseBoolean, parseProperties, type ConfigBody, type VmConfig } from "@terramox/pve-client/config";
import { applied } from "../model/live.js";
import type { Situation } from "./step.js";

/** Settings that do not go together. */
interface Clash {
  readonly what: string;
  /** The keys that make it, the likeliest cause first. */
  readonly keys: readonly string[];
  readonly wayOut: string;
}

/** Proxmox stores all of these, and then cannot start the VM. A clash that the request has no part in passes. */
export function warnOfClashes(
  { plan, vm, subject, diagnostics }: Situation,
  body: ConfigBody,
  origins: ReadonlyMap<string, Path>,
): void {
  if (!isWhollyKnown([plan.machine, plan.numa, plan.hotplug, plan.delete ?? null])) return;
  for (const { what, keys, wayOut } of clashesIn(applied(vm.config, body))) {
    const cause = keys.find((key) => body.values.has(key) || body.deletes.has(key));
    if (cause !== undefined) diagnostics.warning(`${subject} cannot start with ${what}`, wayOut, origins.get(cause));
  }
}

function* clashesIn(config: VmConfig): Iterable<Clash> {
  const plugsMemory = config.hotplug?.includes("memory") ?? false;
  if (!parseBoolean(config.numa)) {
    const wayOut = "Proxmox needs NUMA for that. Set numa.enabled = true.";
    if (plugsMemory) yield { what: "memory hotplug", keys: ["hotplug", "numa"], wayOut };
    if (config.hugepages !== undefined) yield { what: "huge pages", keys: ["hugepages", "numa"], wayOut };
  }
  for (const [slot, line] of Object.entries(config)) {
    if (slot.startsWith("virtiofs") && plugsMemory) {
      const wayOut = 'Proxmox cannot combine virtiofs with memory hotplug. Take "memory" out of hotplug.';
      yield { what: slot, keys: [slot, "hotplug"], wayOut };
    }
    const isExpress = slot.startsWith("hostpci") && parseBoolean(parseProperties(slot, line).get("pcie"));
    if (isExpress && !config.machine?.includes("q35")) {
      const wayOut = 'Only a q35 machine has PCI Express. Set machine = "q35", or take pcie out.';
      yield { what: `pcie on ${slot}`, keys: [slot, "machine"], wayOut };
    }
  }
}
