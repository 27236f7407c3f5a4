import { BinaryWriter } from "@bufbuild/protobuf/wire";

const LONGEST_VARINT = 10;

/**
 * The part of `BinaryWriter` that the generated encoders call, on one growing buffer. The library's own writer checks
 * and copies so much for each field that a large schema would take it longer than the rest of a launch.
 */
export class ProtoWriter {
  private buffer = Buffer.allocUnsafe(256);
  private length = 0;
  /** Where the content of each message that is still open begins. */
  private readonly starts: number[] = [];

  finish(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  /** A tag or a length, which the encoders compute themselves. */
  uint32(value: number): this {
    if (this.length + LONGEST_VARINT > this.buffer.length) this.reserve(LONGEST_VARINT);
    for (; value > 0x7f; value >>>= 7) this.buffer[this.length++] = (value & 0x7f) | 0x80;
    this.buffer[this.length++] = value;
    return this;
  }

  bool(value: boolean): this {
    return this.uint32(value ? 1 : 0);
  }

  int32(value: number): this {
    return isSmall(value) ? this.uint32(value) : this.raw(new BinaryWriter().int32(value).finish());
  }

  int64(value: number): this {
    return isSmall(value) ? this.uint32(value) : this.raw(new BinaryWriter().int64(value).finish());
  }

  string(value: string): this {
    const size = Buffer.byteLength(value);
    this.uint32(size).reserve(size);
    this.length += this.buffer.write(value, this.length);
    return this;
  }

  bytes(value: Uint8Array): this {
    return this.uint32(value.length).raw(value);
  }

  /** Opens a nested message, with one byte of room for its length. */
  fork(): this {
    this.starts.push(this.uint32(0).length);
    return this;
  }

  /** Closes the innermost message, which moves up if its length needs more room. */
  join(): this {
    const start = this.starts.pop() ?? 0;
    const size = this.length - start;
    let shift = 0;
    for (let rest = size >>> 7; rest > 0; rest >>>= 7) shift++;
    this.reserve(LONGEST_VARINT);
    if (shift > 0) this.buffer.copyWithin(start + shift, start, this.length);
    this.length = start - 1;
    this.uint32(size).length += size;
    return this;
  }

  private raw(bytes: Uint8Array): this {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  private reserve(size: number): void {
    if (this.length + size <= this.buffer.length) return;
    // The slack lets the fields after a large value follow without another copy of it.
    const grown = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, this.length + size + 512));
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}

function isSmall(value: number): boolean {
  return value === (value & 0x7fff_ffff);
}
