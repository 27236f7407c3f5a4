// The encodings of ECMA-119 (ISO 9660).

export const SECTOR = 2048;

export function sectorsFor(bytes: number): number {
  return Math.ceil(bytes / SECTOR);
}

export function littleEndian(value: number, width: 2 | 4): Buffer {
  const bytes = Buffer.alloc(width);
  bytes.writeUIntLE(value, 0, width);
  return bytes;
}

export function bigEndian(value: number, width: 2 | 4): Buffer {
  return littleEndian(value, width).reverse();
}

/** Most numbers are stored twice, once in each byte order. */
export function bothEndian(value: number, width: 2 | 4): Buffer {
  return Buffer.concat([littleEndian(value, width), bigEndian(value, width)]);
}

export function ascii(text: string): Buffer {
  return Buffer.from(text, "latin1");
}

/** Joliet's names are big-endian UTF-16. */
export function ucs2(text: string): Buffer {
  return Buffer.from(text, "utf16le").swap16();
}

export function join(...parts: readonly (Uint8Array | readonly number[])[]): Buffer {
  return Buffer.concat(parts.map((part) => Uint8Array.from(part)));
}

// Every date is 2000-01-01, so that equal files make equal images.
export const RECORD_DATE = [100, 1, 1, 0, 0, 0, 0];
export const VOLUME_DATE = ascii("2000010100000000\0");
export const NO_DATE = ascii("0000000000000000\0");
