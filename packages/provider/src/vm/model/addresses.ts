import type { GuestInterface } from "@terramox/pve-client";
import { parseProperties, type VmConfig } from "@terramox/pve-client/config";

type BySlot = Readonly<Record<string, readonly string[]>>;

export interface Addresses {
  readonly ipv4_addresses: BySlot | null;
  readonly ipv6_addresses: BySlot | null;
}

const LOCAL_ONLY = /^(127\.|169\.254\.|fe[89ab].:|::1$)/i;

const networkSlots = (config: VmConfig): string[] => Object.keys(config).filter((key) => /^net\d+$/.test(key));

/** The guest's addresses by network slot. Matching by MAC leaves out loopback and the bridges of containers. */
export function toAddresses(config: VmConfig, interfaces: readonly GuestInterface[]): Addresses {
  function bySlot(family: "ipv4" | "ipv6"): BySlot {
    const entries = networkSlots(config).map((slot) => {
      const mac = parseProperties(slot, config[slot]).get("macaddr")?.toLowerCase();
      const found = interfaces
        .filter(({ macAddress }) => mac !== undefined && macAddress === mac)
        .flatMap(({ addresses }) => addresses)
        .filter((entry) => entry.family === family && !LOCAL_ONLY.test(entry.address));
      return [slot, [...new Set(found.map(({ address }) => address))]] as const;
    });
    return Object.fromEntries(entries);
  }
  return { ipv4_addresses: bySlot("ipv4"), ipv6_addresses: bySlot("ipv6") };
}

/** The addresses that were last seen, for the slots that the VM has now. */
export function lastSeen(config: VmConfig, prior: Addresses | null): Addresses {
  const bySlot = (seen: BySlot | null | undefined): BySlot =>
    Object.fromEntries(networkSlots(config).map((slot) => [slot, seen?.[slot] ?? []]));
  return { ipv4_addresses: bySlot(prior?.ipv4_addresses), ipv6_addresses: bySlot(prior?.ipv6_addresses) };
}
