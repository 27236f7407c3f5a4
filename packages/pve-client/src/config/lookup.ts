import { SLOT_FAMILIES } from "./families.js";
import { CONFIG_KEYS } from "./keys.js";
import type { KeySpec } from "./spec.js";
import type { SlotFamily } from "./types.js";

/** A numbered key, taken apart. */
export interface Slot {
  readonly family: SlotFamily;
  readonly index: number;
}

/** Reads a table by a name from outside, which may be `constructor`. */
export function own<Value>(table: Readonly<Record<string, Value>> | undefined, name: string): Value | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Splits `scsi3`. Undefined for anything but a slot that Proxmox has: `scsi31`, `scsi03` and `rng0` are none. */
export function parseSlot(name: string): Slot | undefined {
  const [, family = "", digits] = /^([a-z]+)(0|[1-9]\d{0,2})$/.exec(name) ?? [];
  const index = Number(digits);
  const slots = own<KeySpec>(SLOT_FAMILIES, family)?.slots ?? 0;
  return index < slots ? { family: family as SlotFamily, index } : undefined;
}

/** The spec of a key as it stands in a config, such as `cores` or `scsi3`. Undefined if we do not know the key. */
export function keySpec(key: string): KeySpec | undefined {
  const slot = parseSlot(key);
  return slot ? SLOT_FAMILIES[slot.family] : own<KeySpec>(CONFIG_KEYS, key);
}

/** Like `keySpec`, but also takes a family's name, which wins: `numa` is the family here, not the switch. */
export function propertySpec(keyOrFamily: string): KeySpec | undefined {
  return own<KeySpec>(SLOT_FAMILIES, keyOrFamily) ?? keySpec(keyOrFamily);
}
