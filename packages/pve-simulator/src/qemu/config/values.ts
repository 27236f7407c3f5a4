import { ApiError, fail } from "../../core/errors.js";
import { parseBoolean, parseProperties, type Properties } from "../../schema/check.js";
import { own } from "../../schema/schema.js";
import { storedKeys } from "../schema/keys.js";

/** The keys of one section of a configuration file. */
export type Values = Record<string, string | undefined>;

/** Perl's truth, by which the text `0` is false and `0.0` is not. */
export function isTrue(value: string | undefined): value is string {
  return value !== undefined && value !== "" && value !== "0";
}

/** The keys that have a value. */
export function entriesOf(values: Values): [string, string][] {
  return Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined);
}

/** The parts of a key's property string. There are none if it is unset or malformed. */
export function propertiesOf(key: string, value: string | undefined): Properties {
  try {
    return parseProperties(storedKeys[key]?.properties ?? {}, value ?? "");
  } catch (error) {
    if (error instanceof ApiError) return {};
    throw error;
  }
}

/** A value as the file holds it. The file is stricter about numbers than the API is. */
export function toStored(key: string, value: string): string {
  const { type = "string", format, properties } = own(storedKeys, key) ?? fail(`unknown setting '${key}'`);
  if (/[\n\r]/.test(value)) fail("property contains a line feed");
  const mismatch = (): never => fail(`type check ('${type}') failed - got '${value}'`);
  if (type === "boolean") return parseBoolean(value) ?? mismatch();
  if (type === "integer") return /^\d+$/.test(value) ? String(Number(value)) : mismatch();
  if (type === "number") return /^\d+(\.\d+)?$/.test(value) ? value : mismatch();
  return format || properties ? value : value.replace(/^"(.*)"$/, "$1");
}

/** Integers and booleans are JSON numbers. Everything else is a string, however much it looks like a number. */
export function toJson(key: string, value: string): string | number {
  const type = own(storedKeys, key)?.type;
  return type === "integer" || type === "boolean" ? Number(value) : value;
}

export function sectionToJson(values: Values): Record<string, string | number> {
  return Object.fromEntries(entriesOf(values).map(([key, value]) => [key, toJson(key, value)]));
}

/** In MiB. */
export function memoryOf(memory: string | undefined): number {
  return Number(propertiesOf("memory", memory).current ?? 512);
}

/** The most virtual CPUs that the VM can have. */
export function maxCpusOf({ sockets, smp, cores }: Values): number {
  return Number(sockets ?? smp ?? 1) * Number(cores ?? 1);
}
