import { PveError } from "../errors/error.js";

/** A template tag that keeps each value within its own segment of the path. */
export function path(texts: TemplateStringsArray, ...values: readonly (string | number)[]): string {
  return String.raw(texts, ...values.map(segment));
}

function segment(value: string | number): string {
  const text = String(value);
  // Proxmox decodes a path before it splits it, so an encoded slash still separates.
  if (/^\.{0,2}$|\//.test(text)) throw new PveError("invalid_argument", `${JSON.stringify(text)} is not a valid name.`);
  return encodeText(text);
}

/** Percent-encodes any text, even one that is not valid Unicode. */
export function encodeText(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}
