import { parseBoolean } from "@terramox/pve-client/config";
import type { Kind } from "./field.js";

/** Between a field's value and Proxmox's text. */
export interface Codec<T> {
  readonly kind: Kind;
  /** `parts` is the whole property string. Undefined if the text stands for no value. */
  readonly decode: (text: string, parts: () => ReadonlyMap<string, string>) => T | undefined;
  /** Undefined for a value that Proxmox stores as an absent key, such as an empty list. */
  readonly encode: (value: T) => string | undefined;
  readonly same?: (wanted: T, actual: T) => boolean;
}

/** Proxmox drops the white space around a value, and Terraform turns all text into NFC. */
export const text: Codec<string> = {
  kind: "string",
  decode: (raw) => raw.normalize("NFC"),
  encode: (value) => value.trim() || undefined,
  same: (wanted, actual) => wanted.trim() === actual.trim(),
};

/** Text in which case makes no difference. */
export const caseless: Codec<string> = {
  ...text,
  same: (wanted, actual) => wanted.trim().toLowerCase() === actual.trim().toLowerCase(),
};

/** Text that Proxmox stores percent-encoded. */
export const urlEncoded: Codec<string> = {
  kind: "string",
  decode: (raw) => decodeUrl(raw).normalize("NFC"),
  encode: (value) => encodeURIComponent(value) || undefined,
};

export const numeric: Codec<number> = {
  kind: "number",
  decode: (raw) => (Number.isFinite(Number(raw)) ? Number(raw) : undefined),
  encode: String,
};

export const flag: Codec<boolean> = { kind: "bool", decode: parseBoolean, encode: (value) => (value ? "1" : "0") };

/** Words in order. Proxmox reads any of `;`, `,` and white space between them. */
export function wordList(separator: string): Codec<readonly string[]> {
  return {
    kind: "list",
    decode: splitWords,
    encode: (words) => splitWords(words.join()).join(separator) || undefined,
    same: (wanted, actual) => splitWords(wanted.join()).join() === splitWords(actual.join()).join(),
  };
}

/** Words in any order. `fold` gives the form in which two of them are compared. */
export function wordSet(separator: string, fold = (word: string): string => word): Codec<readonly string[]> {
  const canonical = (words: readonly string[]): string =>
    [...new Set(splitWords(words.join()).map(fold))].sort().join();
  return {
    ...wordList(separator),
    kind: "set",
    decode: (raw) => [...new Set(splitWords(raw))],
    same: (wanted, actual) => canonical(wanted) === canonical(actual),
  };
}

/** The words of a list, whichever of its separators Proxmox gives it with. */
export function splitWords(raw: string): string[] {
  return raw.split(/[\s;,]+/).filter((word) => word !== "");
}

/** Text that is not valid percent-encoded UTF-8 stays as it is. */
export function decodeUrl(raw: string): string {
  try {
    return decodeURIComponent(raw);
  } catch {
    return raw;
  }
}
