import { parseBoolean } from "../config/scalars.js";

/** An answer is JSON, but not what the call returns. The message names what is missing. */
export class ShapeError extends Error {}

/** Typed access to an object in an answer. Proxmox sends numbers as strings and the reverse, so both are read. */
export interface Fields {
  readonly raw: Readonly<Record<string, unknown>>;
  text(name: string): string;
  number(name: string): number;
  optionalText(name: string): string | undefined;
  optionalNumber(name: string): number | undefined;
  /** False if absent. */
  flag(name: string): boolean;
  /** The items of a text that is separated by `;`, `,` or spaces. */
  words(name: string): string[];
}

export function textOf(value: unknown): string | undefined {
  if (typeof value === "boolean") return value ? "1" : "0";
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

export function numberOf(value: unknown): number | undefined {
  const number = Number(textOf(value)?.trim() || NaN);
  return Number.isFinite(number) ? number : undefined;
}

export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new ShapeError(what);
  return value;
}

export function fieldsOf(data: unknown): Fields {
  if (typeof data !== "object" || data === null || Array.isArray(data)) throw new ShapeError("an object");
  const raw = data as Record<string, unknown>;
  return {
    raw,
    text: (name) => required(textOf(raw[name]), `"${name}"`),
    number: (name) => required(numberOf(raw[name]), `"${name}"`),
    optionalText: (name) => textOf(raw[name]),
    optionalNumber: (name) => numberOf(raw[name]),
    flag: (name) => parseBoolean(textOf(raw[name])) ?? false,
    words: (name) => textOf(raw[name])?.match(/[^;,\s]+/g) ?? [],
  };
}

/** A decoder for a list of objects. Anything else is an error, never an empty list. */
export function listOf<T>(decode: (fields: Fields) => T): (data: unknown) => T[] {
  return (data) => {
    if (!Array.isArray(data)) throw new ShapeError("a list");
    return data.map((item) => decode(fieldsOf(item)));
  };
}

export function nothing(): void {}
