import { createHash, type Hash } from "node:crypto";
import type { FileContents } from "../storage/volume.js";

/** Files up to this size are kept whole. Of larger ones only the start, the length and digests remain. */
const KEPT_BYTES = 4 * 1024 * 1024;
const HEAD_BYTES = 1024;

/** A file that has arrived, with enough of its start to tell its format. */
export interface ReceivedFile extends FileContents {
  readonly head: Buffer;
}

/** Takes in a file piece by piece, in constant memory. */
export class Intake {
  readonly #hashes: [string, Hash][];
  #chunks: Buffer[] = [];
  #length = 0;

  /** Always computes SHA-256, and `algorithm` too if there is one by that name. */
  constructor(algorithm?: string) {
    const algorithms = CHECKSUM_ALGORITHMS.filter((name) => name === "sha256" || name === algorithm);
    this.#hashes = algorithms.map((name) => [name, createHash(name)]);
  }

  write(chunk: Uint8Array): void {
    for (const [, hash] of this.#hashes) hash.update(chunk);
    if (this.#length <= KEPT_BYTES) this.#chunks.push(Buffer.from(chunk));
    this.#length += chunk.length;
  }

  end(): ReceivedFile {
    const head = Buffer.concat(this.#chunks, Math.min(HEAD_BYTES, this.#length));
    const digests = Object.fromEntries(this.#hashes.map(([name, hash]) => [name, hash.digest("hex")]));
    const bytes = this.#length <= KEPT_BYTES ? Buffer.concat(this.#chunks) : undefined;
    this.#chunks = [];
    return { length: this.#length, head, digests, ...(bytes && { bytes }) };
  }
}

export const CHECKSUM_ALGORITHMS = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];

/** The file's digest. Where neither it nor the bytes were kept, a stand-in that matches no real checksum. */
export function digestOf(file: FileContents, algorithm: string): string {
  return (
    file.digests?.[algorithm] ??
    createHash(algorithm)
      .update(file.bytes ?? `${file.length} ${file.digests?.sha256}`)
      .digest("hex")
  );
}

/** Proxmox's complaint if the file does not have this checksum. */
export function checksumMismatch(file: FileContents, algorithm: string, expected: string): string | undefined {
  const actual = digestOf(file, algorithm);
  return actual === expected.toLowerCase() ? undefined : `checksum mismatch: got '${actual}' != expect '${expected}'`;
}
