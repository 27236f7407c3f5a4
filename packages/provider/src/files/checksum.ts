import type { Checksum } from "@terramox/pve-client";

/** Each algorithm, with the number of hexadecimal digits in its checksums. */
export const DIGITS = { md5: 32, sha1: 40, sha224: 56, sha256: 64, sha384: 96, sha512: 128 } as const;

export const ALGORITHMS = Object.keys(DIGITS) as Checksum["algorithm"][];

/** No two algorithms have checksums of one length, so the length tells which it is. */
export function parseChecksum(text: string | null): Checksum | undefined {
  const algorithm = ALGORITHMS.find((name) => DIGITS[name] === text?.length);
  return algorithm && text && /^[0-9a-f]+$/i.test(text) ? { algorithm, value: text.toLowerCase() } : undefined;
}
