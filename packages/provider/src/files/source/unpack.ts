import { readSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import type { Packing } from "../names.js";
import { CHUNK_BYTES, read, startsWith, type OpenFile } from "./open-file.js";

/** Gives the unpacked bytes. A chunk is valid only until the next one is asked for. */
type Decoder = (file: OpenFile) => AsyncIterable<Uint8Array>;

const FORMATS: Readonly<Record<Packing, { readonly magics: readonly string[]; readonly decode: Decoder }>> = {
  gz: { magics: ["\x1f\x8b\x08"], decode: gunzip },
  xz: { magics: ["\xfd7zXZ\0"], decode: unxz },
  // The second is the skippable frame that pzstd starts with.
  zst: { magics: ["\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"], decode: unzstd },
  bz2: { magics: [..."123456789"].map((level) => `BZh${level}`), decode: bunzip2 },
};

/** How a file is packed, going by its first bytes. */
export async function detectPacking(file: OpenFile): Promise<Packing | undefined> {
  for (const [packing, { magics }] of Object.entries(FORMATS)) {
    for (const magic of magics) if (await startsWith(file, magic)) return packing as Packing;
  }
  return undefined;
}

/** Streams the contents of an archive in bounded memory. It throws if the archive is corrupt or cut short. */
export function unpack(file: OpenFile, packing: Packing): AsyncIterable<Uint8Array> {
  return FORMATS[packing].decode(file);
}

async function* gunzip(file: OpenFile): AsyncIterable<Uint8Array> {
  const { createGunzip } = await import("node:zlib");
  yield* pipeline(Readable.from(read(file), { objectMode: false }), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

// The magic, and the stream flags of an archive whose check is SHA-256. The decoder has only CRC32 and CRC64.
const XZ_WITH_SHA256 = "\xfd7zXZ\0\0\x0a";

async function* unxz(file: OpenFile): AsyncIterable<Uint8Array> {
  if (await startsWith(file, XZ_WITH_SHA256)) {
    throw new Error("it was packed with --check=sha256. Unpack it with xz, and give the result as the source");
  }
  const { XzReadableStream } = (await import("xz-decompress")).default;
  const chunks = read(file);
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const { value } = await chunks.next();
    if (value) controller.enqueue(value);
    else controller.close();
  }
  try {
    yield* new XzReadableStream(new ReadableStream({ pull }));
  } catch (cause) {
    throw new Error("the decoder rejects its data", { cause });
  }
}

async function* unzstd(file: OpenFile): AsyncIterable<Uint8Array> {
  const decoder = new (await import("zstddec/stream")).ZSTDDecoder();
  await decoder.init();
  // On bad data the decoder does not throw: it gives empty chunks for ever, and asks for no more input.
  let idleRounds = 0;
  function* input(): Iterable<Uint8Array> {
    for (const chunk of readNow(file)) {
      idleRounds = 0;
      yield chunk;
    }
  }
  for (const chunk of decoder.decodeStreaming(input())) {
    idleRounds = chunk.length > 0 ? 0 : idleRounds + 1;
    if (idleRounds > 64) throw new Error("the decoder rejects its data");
    yield chunk;
  }
}

type Bits = ((count: number) => number) & { readonly bytesRead: number };

interface Bzip2 {
  /** Gives the block size in units of 100 kB. */
  header(bits: Bits): number;
  /** Unpacks one block. Gives the stream's checksum so far, or null at its end. */
  decompress(bits: Bits, write: (byte: number) => void, work: Int32Array, workSize: number, crc: number): number | null;
}

// A block has at most 900 kB, in which five bytes can stand for 259.
const BZIP2_BLOCK_BYTES = 900_000;
const BZIP2_OUTPUT_BYTES = (BZIP2_BLOCK_BYTES / 5) * 259;

/** Drives the library's block decoder. Its own stream has no back-pressure, and holds a block as an array of numbers. */
async function* bunzip2(file: OpenFile): AsyncIterable<Uint8Array> {
  // @ts-expect-error The package has no types.
  const { default: bzip2 } = (await import("unbzip2-stream/lib/bzip2.js")) as { default: Bzip2 };
  // @ts-expect-error The package has no types.
  const { default: toBits } = (await import("unbzip2-stream/lib/bit_iterator.js")) as {
    default: (next: () => unknown) => Bits;
  };
  const input = readNow(file);
  const bits = toBits(() => input.next().value);
  const work = new Int32Array(BZIP2_BLOCK_BYTES);
  const output = Buffer.allocUnsafeSlow(BZIP2_OUTPUT_BYTES);
  let length = 0;
  const write = (byte: number): void => void (output[length++] = byte);

  try {
    while (bits.bytesRead < file.size) {
      const workSize = bzip2.header(bits) * 100_000;
      for (let crc: number | null = 0; crc !== null; length = 0) {
        crc = bzip2.decompress(bits, write, work, workSize, crc);
        yield output.subarray(0, length);
      }
    }
  } catch (cause) {
    throw new Error("the decoder rejects its data", { cause });
  }
}

/** For decoders that pull their input and cannot wait for it. */
function* readNow({ handle }: OpenFile): Generator<Uint8Array, undefined> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (
    let position = 0, count;
    (count = readSync(handle.fd, buffer, 0, buffer.length, position)) > 0;
    position += count
  ) {
    yield buffer.subarray(0, count);
  }
}
