import { normalize } from "./value.js";

/** Writes msgpack, each item in the shortest format, as Terraform does. */
export class Writer {
  private buffer: Buffer;
  private length = 0;

  constructor(capacity: number) {
    this.buffer = Buffer.allocUnsafe(capacity);
  }

  finish(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  nil(): void {
    this.byte(0xc0);
  }

  boolean(value: boolean): void {
    this.byte(value ? 0xc3 : 0xc2);
  }

  /** Extension 0 with one byte of payload: Terraform's unknown. */
  unknown(): void {
    this.sized(0xd4, 2, 0);
  }

  /** A safe integer. */
  integer(value: number): void {
    if (value >= 0) {
      if (value < 0x80) this.byte(value);
      else if (value < 0x100) this.sized(0xcc, 1, value);
      else if (value < 0x1_0000) this.sized(0xcd, 2, value);
      else if (value < 0x1_0000_0000) this.sized(0xce, 4, value);
      else this.int64(BigInt(value));
    } else if (value >= -0x20) this.byte(value & 0xff);
    else if (value >= -0x80) this.sized(0xd0, 1, value & 0xff);
    else if (value >= -0x8000) this.sized(0xd1, 2, value & 0xffff);
    else if (value >= -0x8000_0000) this.sized(0xd2, 4, value >>> 0);
    else this.int64(BigInt(value));
  }

  int64(value: bigint): void {
    this.byte(value < 0 ? 0xd3 : 0xcf);
    this.reserve(8);
    this.length = this.buffer.writeBigInt64BE(value, this.length);
  }

  float(value: number): void {
    this.byte(0xcb);
    this.reserve(8);
    this.length = this.buffer.writeDoubleBE(value, this.length);
  }

  string(value: string): void {
    if (value.length < 32 && this.shortAscii(value)) return;
    const text = normalize(value);
    const size = Buffer.byteLength(text);
    if (size < 32) this.byte(0xa0 | size);
    else this.header(0xd9, size);
    this.reserve(size);
    this.length += this.buffer.write(text, this.length);
  }

  binary(bytes: Uint8Array): void {
    this.header(0xc4, bytes.length);
    this.raw(bytes);
  }

  array(count: number): void {
    this.collection(0x90, 0xdc, count);
  }

  map(count: number): void {
    this.collection(0x80, 0xde, count);
  }

  /** Bytes that are msgpack already. They are few, so a loop beats a call into the runtime. */
  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    const { buffer, length } = this;
    for (let i = 0; i < bytes.length; i++) buffer[length + i] = bytes[i] ?? 0;
    this.length += bytes.length;
  }

  private shortAscii(text: string): boolean {
    this.reserve(text.length + 1);
    const { buffer, length } = this;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > 0x7f) return false;
      buffer[length + 1 + i] = code;
    }
    buffer[length] = 0xa0 | text.length;
    this.length += text.length + 1;
    return true;
  }

  private collection(fixed: number, format16: number, count: number): void {
    if (count < 16) this.byte(fixed | count);
    else if (count < 0x1_0000) this.sized(format16, 2, count);
    else this.sized(format16 + 1, 4, count);
  }

  private header(format8: number, size: number): void {
    if (size < 0x100) this.sized(format8, 1, size);
    else if (size < 0x1_0000) this.sized(format8 + 1, 2, size);
    else this.sized(format8 + 2, 4, size);
  }

  private sized(format: number, width: number, value: number): void {
    this.byte(format);
    for (let shift = 8 * (width - 1); shift >= 0; shift -= 8) this.byte((value >>> shift) & 0xff);
  }

  private byte(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  private reserve(size: number): void {
    if (this.length + size <= this.buffer.length) return;
    const grown = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, this.length + size));
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}
