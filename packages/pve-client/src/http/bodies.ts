import { formatValue } from "../config/scalars.js";
import { isPveError, messageOf, PveError } from "../errors/error.js";
import type { Params } from "../options.js";
import type { Body } from "./exchange.js";

/** A file to upload. */
export interface UploadSource {
  /** The exact length in bytes. Proxmox needs it in advance. */
  readonly size: number;
  /** Gives the bytes from the start, such as `() => createReadStream(path)`. Called again if a try has to be repeated. */
  readonly open: () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

/** Encodes parameters for a query or a form. */
export function encodeParams(params: Params = {}): string {
  const encoded = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value === undefined) continue;
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new PveError("invalid_argument", `The parameter ${name} is not a finite number.`);
    }
    for (const each of typeof value === "object" ? value : [value]) encoded.append(name, formatValue(each));
  }
  return encoded.toString();
}

export function formBody(encoded: string): Body {
  const bytes = Buffer.from(encoded);
  return { type: "application/x-www-form-urlencoded", length: bytes.length, open: () => [bytes] };
}

/**
 * A form with one file. Proxmox wants the fields in a fixed order and takes whatever follows the file as part of it.
 * `fileName` and the fields must be free of quotes and line breaks.
 */
export function multipartBody(
  fields: Readonly<Record<string, string | undefined>>,
  fileName: string,
  source: UploadSource,
  onProgress?: (sentBytes: number) => void,
): Body {
  const boundary = `terramox${crypto.randomUUID().replaceAll("-", "")}`;
  const part = (name: string): string => `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
  const texts = Object.entries(fields).map(([name, value]) =>
    value === undefined ? "" : `${part(name)}\r\n\r\n${value}\r\n`,
  );
  const file = `${part("filename")}; filename="${fileName}"\r\nContent-Type: application/octet-stream\r\n\r\n`;
  const head = Buffer.from(texts.join("") + file);
  const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
  const wrongSize = (): PveError =>
    new PveError("invalid_argument", `The file does not have the stated ${source.size} bytes.`);

  async function* open(): AsyncIterable<Uint8Array> {
    yield head;
    let sent = 0;
    try {
      for await (const chunk of source.open()) {
        sent += chunk.length;
        if (sent > source.size) throw wrongSize();
        yield chunk;
        onProgress?.(sent);
      }
    } catch (cause) {
      if (isPveError(cause)) throw cause;
      throw new PveError("invalid_argument", `Cannot read the file: ${messageOf(cause)}`, { cause });
    }
    // Without the tail Proxmox stores nothing.
    if (sent < source.size) throw wrongSize();
    yield tail;
  }
  return { type: `multipart/form-data; boundary=${boundary}`, length: head.length + source.size + tail.length, open };
}
