import { isUnknown } from "@terramox/protocol/values";
import { isDefined } from "../diff.js";
import { SchemaError } from "../schema/schema-error.js";
import type { Validator, ValidatorContext } from "./validator.js";

/** A rule across the attributes of one object. It goes on their parent, or on the resource. */
type Across<K extends string> = Validator<Readonly<Record<NoInfer<K>, unknown>>>;
type Names<K extends string> = readonly [K, K, ...K[]];

/** The attributes that are set, and those that are not. An unknown one is in neither list, as it may turn out null. */
interface Presence {
  readonly set: readonly string[];
  readonly unset: readonly string[];
}

const list = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(", ");

function across<K extends string>(
  names: readonly K[],
  description: string,
  holds: (presence: Presence) => boolean,
): Across<K> {
  const validate = (value: Readonly<Record<K, unknown>>, { diagnostics, omitted }: ValidatorContext): void => {
    const missing = names.find((name) => !Object.hasOwn(value, name));
    if (missing !== undefined) throw new SchemaError(`A validator names "${missing}", which the object does not have.`);
    const set = names.filter(
      (name) => isDefined(value[name]) && !isEmptyArray(value[name]) && !omitted?.(name, value[name]),
    );
    const unset = names.filter((name) => !set.includes(name) && !isUnknown(value[name]));
    if (holds({ set, unset })) return;
    const found = set.length === 0 ? "None is set." : `Set here: ${list(set)}.`;
    diagnostics.error("Invalid combination of attributes", `${description} ${found}`, set.slice(-1));
  };
  return Object.assign(validate, { description });
}

// A repeated block that is not written is an empty array, not null.
function isEmptyArray(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

/** Exactly one of the attributes is set. Here and in the rules below, an empty list or set counts as not set. */
export function exactlyOneOf<const K extends string>(...names: Names<K>): Across<K> {
  return across(
    names,
    `Set exactly one of ${list(names)}.`,
    ({ set, unset }) => set.length <= 1 && unset.length < names.length,
  );
}

/** At least one of the attributes is set. */
export function atLeastOneOf<const K extends string>(...names: Names<K>): Across<K> {
  return across(names, `Set at least one of ${list(names)}.`, ({ unset }) => unset.length < names.length);
}

/** The attributes conflict with each other. */
export function atMostOneOf<const K extends string>(...names: Names<K>): Across<K> {
  return across(names, `Set at most one of ${list(names)}.`, ({ set }) => set.length <= 1);
}

/** Either all of the attributes are set, or none is. */
export function allOrNoneOf<const K extends string>(...names: Names<K>): Across<K> {
  return across(
    names,
    `Set all or none of ${list(names)}.`,
    ({ set, unset }) => set.length === 0 || unset.length === 0,
  );
}

/** Where the first attribute is set, the others are too. */
export function requires<const K extends string>(...names: Names<K>): Across<K> {
  const [first, ...others] = names;
  return across(
    names,
    `\`${first}\` needs ${list(others)}.`,
    ({ set, unset }) => !set.includes(first) || unset.length === 0,
  );
}
