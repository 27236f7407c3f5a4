import {
  keySpec,
  propertySpec,
  SLOT_FAMILIES,
  type PropertyStringKey,
  type ScalarKeyOf,
  type SlotFamily,
  type SubKey,
} from "@terramox/pve-client/config";
import { flag, numeric, text, wordList, wordSet, type Codec } from "./codecs.js";
import type { Member } from "./member.js";
import { stored, type Location, type StoredOptions } from "./stored.js";

type Builder<Name, T> = (name: Name, description: string, options?: StoredOptions<T>) => Member<T>;

/** Field constructors. Each takes only the Proxmox names whose values have its type. */
export interface Builders<Text, Numeric, Flag> {
  readonly string: Builder<Text, string>;
  readonly number: Builder<Numeric, number>;
  readonly bool: Builder<Flag, boolean>;
  /** Words in order, joined by `;`. */
  readonly list: Builder<Text, readonly string[]>;
  /** Words in any order, joined by `;`. */
  readonly set: Builder<Text, readonly string[]>;
}

function builders(locate: (name: string) => Location): Builders<string, string, string> {
  function builder<T>(codec: Codec<T>): Builder<string, T> {
    return (name, description, options = {}) => stored(locate(name), codec, description, options);
  }
  return {
    string: builder(text),
    number: builder(numeric),
    bool: builder(flag),
    list: builder(wordList(";")),
    set: builder(wordSet(";")),
  };
}

/** Fields that each stand for a whole config key: `key.number("cores", …)`. */
export const key: Builders<ScalarKeyOf<string>, ScalarKeyOf<number>, ScalarKeyOf<boolean>> = builders((name) => ({
  key: name,
  subKey: undefined,
  spec: keySpec(name),
}));

/** Fields that each stand for a part of one property string. For a family such as `net`, that of the slot they are in. */
export function partsOf<Key extends PropertyStringKey>(
  name: Key,
): Builders<SubKey<Key, string>, SubKey<Key, number>, SubKey<Key, boolean>> {
  const key = Object.hasOwn(SLOT_FAMILIES, name) ? undefined : name;
  return builders((subKey) => ({ key, subKey, spec: propertySpec(name)?.properties?.[subKey] }));
}

/** The field of a family whose slots hold one plain value, such as `serial`. */
export function slotValue(
  family: Exclude<SlotFamily, PropertyStringKey>,
  description: string,
  options: StoredOptions<string> = {},
): Member<string> {
  return stored({ key: undefined, subKey: undefined, spec: SLOT_FAMILIES[family] }, text, description, {
    needed: true,
    ...options,
  });
}
