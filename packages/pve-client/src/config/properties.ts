import { SLOT_FAMILIES } from "./families.js";
import { own, propertySpec } from "./lookup.js";
import { formatValue } from "./scalars.js";
import type { KeySpec } from "./spec.js";

function isNicModel(spec: KeySpec | undefined, name: string): boolean {
  return spec === SLOT_FAMILIES.net && SLOT_FAMILIES.net.properties.model.values.some((model) => model === name);
}

/**
 * Reads the property string of `key` (`cpu`, `scsi3`, or a family such as `net`) into its sub-keys, in order and under
 * their current names. Unknown sub-keys are kept; a bare value with no known default key is kept under `""`.
 * Never throws: an absent or blank text gives an empty map.
 */
export function parseProperties(key: string, text: string | undefined): Map<string, string> {
  const spec = propertySpec(key);
  const properties = new Map<string, string>();
  for (const part of text?.split(",") ?? []) {
    const equals = part.indexOf("=");
    const name = equals > 0 ? part.slice(0, equals) : (spec?.defaultKey ?? "");
    const value = part.slice(equals + 1);
    if (value.trim() === "") continue;
    if (isNicModel(spec, name)) properties.set("model", name).set("macaddr", value);
    else properties.set(own(spec?.aliases, name) ?? name, value);
  }
  return properties;
}

/**
 * Writes a property string: the default key (or `MODEL=MAC`) first, the rest in the order given, booleans as 1 and 0.
 * @throws RangeError for a blank value, and for a name or value that would break out of its place. It never quotes the value.
 */
export function formatProperties(
  key: string,
  properties: Iterable<readonly [string, string | number | boolean]>,
): string {
  const spec = propertySpec(key);
  const rest = new Map<string, string>();
  for (const [name, value] of properties) rest.set(name, checked(key, name, formatValue(value)));

  const parts: string[] = [];
  const defaultKey = spec?.defaultKey ?? "";
  const first = rest.get(defaultKey);
  const mac = rest.get("macaddr");
  rest.delete(defaultKey);
  if (first !== undefined && mac !== undefined && isNicModel(spec, first)) {
    rest.delete("macaddr");
    parts.push(`${first}=${mac}`);
  } else if (first !== undefined) {
    parts.push(spec?.namesDefaultKey || first.includes("=") ? `${defaultKey}=${first}` : first);
  }
  for (const [name, value] of rest) parts.push(`${name}=${value}`);
  return parts.join(",");
}

function checked(key: string, name: string, value: string): string {
  if (/[=,\0\r\n]/.test(name)) throw new RangeError(`${JSON.stringify(name)} cannot be a sub-key of ${key}.`);
  if (value.trim() === "") throw new RangeError(`The ${name} of ${key} cannot be blank.`);
  if (/[,\0\r\n]/.test(value)) throw new RangeError(`The ${name} of ${key} cannot hold a comma, a line break or NUL.`);
  return value;
}
