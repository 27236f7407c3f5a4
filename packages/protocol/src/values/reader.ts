import { ValueError } from "./error.js";
import { parseNumber } from "./number.js";
import { normalize, type BigNumber } from "./value.js";

/** Reads msgpack for a caller that knows what must come next. Every method throws a `ValueError` if it does not. */
export class Reader {
  private readonly buffer: Buffer;
  private position = 0;

  constructor(bytes: Uint8Array) {
    this.buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get atEnd(): boolean {
    return this.position === this.buffer.length;
  }

  /** Moves past a nil, if one is next. */
  nil(): boolean {
    if (this.buffer[this.position] !== 0xc0) return false;
    this.position++;
    return true;
  }

  /** Moves past exactly these bytes, if they are next. */
  match(bytes: Uint8Array): boolean {
    const { buffer, position } = this;
    for (let i = 0; i < bytes.length; i++) if (buffer[position + i] !== bytes[i]) return false;
    this.position += bytes.length;
    return true;
  }

  /** Reads an extension, if one is next. */
  extension(): { readonly code: number; readonly payload: Uint8Array } | undefined {
    const format = this.buffer[this.position] ?? 0;
    if (!isExtension(format)) return undefined;
    this.position++;
    const size = format >= 0xd4 ? 1 << (format - 0xd4) : this.unsigned(1 << (format - 0xc7));
    const code = this.unsigned(1);
    return { code, payload: this.buffer.subarray(this.advance(size), this.position) };
  }

  boolean(): boolean {
    const format = this.format();
    if (format !== 0xc2 && format !== 0xc3) throw mismatch("a bool", format);
    return format === 0xc3;
  }

  number(): number | BigNumber {
    const { buffer } = this;
    const format = this.format();
    if (format < 0x80) return format;
    if (format >= 0xe0) return format - 0x100;
    if (format >= 0xcc && format <= 0xce) return this.unsigned(1 << (format - 0xcc));
    if (format >= 0xd0 && format <= 0xd2) {
      const width = 1 << (format - 0xd0);
      return buffer.readIntBE(this.advance(width), width);
    }
    if (format === 0xcf) return parseNumber(String(buffer.readBigUInt64BE(this.advance(8))));
    if (format === 0xd3) return parseNumber(String(buffer.readBigInt64BE(this.advance(8))));
    if (format !== 0xca && format !== 0xcb) return parseNumber(this.text("a number", format));
    const float = format === 0xca ? buffer.readFloatBE(this.advance(4)) : buffer.readDoubleBE(this.advance(8));
    if (Number.isNaN(float)) throw new ValueError("NaN is not a Terraform number");
    return float === 0 ? 0 : float;
  }

  /** A `str` or a `bin`: Terraform takes one for the other. */
  string(): string {
    return normalize(this.text("a string", this.format()));
  }

  array(expected: string): number {
    return this.count(expected, 0x90, 0xdc);
  }

  map(expected: string): number {
    return this.count(expected, 0x80, 0xde);
  }

  private count(expected: string, fixed: number, format16: number): number {
    const format = this.format();
    if ((format & 0xf0) === fixed) return format & 0x0f;
    if (format === format16 || format === format16 + 1) return this.unsigned(format === format16 ? 2 : 4);
    throw mismatch(expected, format);
  }

  private text(expected: string, format: number): string {
    let size;
    if ((format & 0xe0) === 0xa0) size = format & 0x1f;
    else if (format >= 0xd9 && format <= 0xdb) size = this.unsigned(1 << (format - 0xd9));
    else if (format >= 0xc4 && format <= 0xc6) size = this.unsigned(1 << (format - 0xc4));
    else throw mismatch(expected, format);
    // Unlike TextDecoder, this keeps a leading U+FEFF.
    return this.buffer.toString("utf8", this.advance(size), this.position);
  }

  private format(): number {
    return this.buffer[this.advance(1)] ?? 0;
  }

  private unsigned(width: number): number {
    return this.buffer.readUIntBE(this.advance(width), width);
  }

  private advance(size: number): number {
    const start = this.position;
    if (size > this.buffer.length - start) throw new ValueError("the msgpack data is truncated");
    this.position += size;
    return start;
  }
}

function isExtension(format: number): boolean {
  return format >= 0xc7 && format <= 0xd8 && (format <= 0xc9 || format >= 0xd4);
}

function mismatch(expected: string, format: number): ValueError {
  return new ValueError(`expected ${expected}, found ${describeFormat(format)}`);
}

function describeFormat(format: number): string {
  if (format < 0x80 || format >= 0xe0 || (format >= 0xca && format <= 0xd3)) return "a number";
  if (format < 0x90 || format >= 0xde) return "a map";
  if (format < 0xa0 || format >= 0xdc) return "an array";
  if (format === 0xc0) return "null";
  if (format === 0xc1) return "a byte that is not msgpack";
  if (format === 0xc2 || format === 0xc3) return "a bool";
  return isExtension(format) ? "an unknown" : "a string";
}
