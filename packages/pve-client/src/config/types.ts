import type { buses } from "./drives.js";
import type { SLOT_FAMILIES } from "./families.js";
import type { CONFIG_KEYS } from "./keys.js";

type Keys = typeof CONFIG_KEYS;
type Families = typeof SLOT_FAMILIES;

/** A VM's config as the API returns it, with numbers turned into strings. A key that is not set is absent. */
export type VmConfig = Readonly<Record<string, string>>;

/** An unnumbered key: `cores`, `cpu`, and those with a fixed number such as `rng0`. */
export type ConfigKey = keyof Keys;

/** A family of numbered keys: `net` stands for `net0` to `net31`. */
export type SlotFamily = keyof Families;

/** The families that hold disks and CD-ROMs. */
export type DriveBus = keyof typeof buses;

/** A numbered key. Whether the number is in range is for `parseSlot` to say. */
export type SlotName<Family extends SlotFamily = SlotFamily> = `${Family}${number}`;

type WithProperties<Table> = {
  [Key in keyof Table]: Table[Key] extends { properties: object } ? Key : never;
}[keyof Table];

/** A key or a family that holds a property string. Here `numa` is the family, not the switch. */
export type PropertyStringKey = WithProperties<Keys> | WithProperties<Families>;

/** An unnumbered key that holds one plain value. */
export type ScalarKey = Exclude<ConfigKey, WithProperties<Keys>>;

type PropertiesOf<Key> = (Key extends SlotFamily ? Families[Key] : Keys[Key & ConfigKey]) extends infer Spec
  ? Spec extends { properties: infer Properties }
    ? Properties
    : never
  : never;

type KeysOfAny<Union> = Union extends unknown ? keyof Union & string : never;

type ValueOf<Spec> = Spec extends { type: "boolean" } ? boolean : Spec extends { type: "string" } ? string : number;

type Having<Table, Value> = Table extends unknown
  ? { [Key in keyof Table]: ValueOf<Table[Key]> extends Value ? Key : never }[keyof Table] & string
  : never;

/** The sub-keys of a property string, or those whose value is a `Value`. For a union of keys, those of any member. */
export type SubKey<Key extends PropertyStringKey, Value = unknown> = unknown extends Value
  ? KeysOfAny<PropertiesOf<Key>>
  : Having<PropertiesOf<Key>, Value>;

/** The plain keys whose value is a `Value`: `ScalarKeyOf<boolean>` has `acpi`, but not `cores`. */
export type ScalarKeyOf<Value> = Having<Pick<Keys, ScalarKey>, Value>;

/** `boolean`, `number` or `string`: what a key's text stands for. */
export type ConfigValue<Key extends ConfigKey> = ValueOf<Keys[Key]>;

/** `boolean`, `number` or `string`: what a sub-key's text stands for. */
export type SubValue<Key extends PropertyStringKey, Sub extends SubKey<Key>> =
  PropertiesOf<Key> extends infer Properties
    ? Properties extends Record<Sub, infer Spec>
      ? ValueOf<Spec>
      : never
    : never;
