import { Transform, type Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { Intake, type ReceivedFile } from "./intake.js";

/** One way of unpacking a download. */
export interface Decompressor {
  /** What Proxmox runs, and its exit code for a damaged file. */
  readonly command: string;
  readonly exitCode: number;
  create(): Duplex | Promise<Duplex>;
}

async function createUnzstd(): Promise<Duplex> {
  const { Decompress } = await import("fzstd");
  const feed = (chunk: Uint8Array, last: boolean, done: (error?: Error) => void): void => {
    try {
      decoder.push(chunk, last);
      done();
    } catch (error) {
      done(new Error("not in zstd format", { cause: error }));
    }
  };
  const stream = new Transform({
    transform: (chunk: Buffer, _encoding, done) => feed(chunk, false, done),
    flush: (done) => feed(new Uint8Array(), true, done),
  });
  const decoder = new Decompress((chunk) => void (chunk.length > 0 && stream.push(Buffer.from(chunk))));
  return stream;
}

export const decompressors: Readonly<Record<string, Decompressor>> = {
  gz: { command: "zcat", exitCode: 1, create: createGunzip },
  zst: { command: "zstd -q -d -c", exitCode: 1, create: createUnzstd },
  bz2: { command: "bzcat -q", exitCode: 2, create: async () => (await import("unbzip2-stream")).default() },
};

/** Takes in a download, and unpacks it on the way. `unpacked` is absent if that failed or was not asked for. */
export async function receive(
  body: AsyncIterable<Uint8Array>,
  algorithm: string | undefined,
  decompressor: Decompressor | undefined,
): Promise<{ packed: ReceivedFile; unpacked?: ReceivedFile }> {
  const packed = new Intake(algorithm);
  const source = body[Symbol.asyncIterator]();
  // Has no `return`, so a decoder that gives up leaves the rest of the body to be read for its checksum.
  const recorded: AsyncIterable<Uint8Array> = {
    [Symbol.asyncIterator]: () => ({
      async next() {
        const result = await source.next();
        if (!result.done) packed.write(result.value);
        return result;
      },
    }),
  };
  const unpacked = decompressor && (await unpack(recorded, await decompressor.create(), algorithm));
  for await (const chunk of recorded) void chunk;
  return { packed: packed.end(), ...(unpacked && { unpacked }) };
}

async function unpack(
  source: AsyncIterable<Uint8Array>,
  decoder: Duplex,
  algorithm: string | undefined,
): Promise<ReceivedFile | undefined> {
  const intake = new Intake(algorithm);
  decoder.on("data", (chunk: Uint8Array) => intake.write(chunk));
  const ended = new Promise((resolve) => decoder.once("end", resolve));
  try {
    await pipeline(source, decoder);
    await ended;
    return intake.end();
  } catch {
    return undefined;
  }
}
