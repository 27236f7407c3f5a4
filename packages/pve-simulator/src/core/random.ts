import { createHash } from "node:crypto";

/** Seeded randomness: the same seed and the same requests give the same key order, MAC addresses and UUIDs. */
export class Random {
  #pool = Buffer.alloc(0);
  #block = 0;

  constructor(readonly seed: number) {}

  bytes(count: number): Buffer {
    while (this.#pool.length < count) {
      const block = createHash("sha512").update(`${this.seed}:${this.#block++}`).digest();
      this.#pool = Buffer.concat([this.#pool, block]);
    }
    const taken = this.#pool.subarray(0, count);
    this.#pool = this.#pool.subarray(count);
    return taken;
  }

  /** An integer from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return this.bytes(4).readUInt32BE() % limit;
  }

  /** The items in an arbitrary order, as Perl walks a hash. */
  shuffled<T>(items: Iterable<T>): T[] {
    const result: T[] = [];
    for (const item of items) result.splice(this.below(result.length + 1), 0, item);
    return result;
  }

  uuid(): string {
    const hex = this.bytes(16).toString("hex");
    return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${"89ab".charAt(this.below(4))}$4-`);
  }
}
