import { Transform, type Duplex } from "node:stream";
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
  algorithm: string,
  decompressor: Decompressor | undefined,
): Promise<{ packed: ReceivedFile; unpacked?: ReceivedFile }> {
  const [packed, unpacked] = [new Intake(algorithm), new Intake(algorithm)];
  const decoder = await decompressor?.create();
  let isDamaged = false;
  const finished = new Promise<void>((resolve) => {
    decoder?.on("data", (chunk: Uint8Array) => unpacked.write(chunk)).on("end", resolve);
    decoder?.on("error", () => {
      isDamaged = true;
      resolve();
    });
  });
  // A damaged file is still read to its end, because its checksum is judged first.
  for await (const chunk of body) {
    packed.write(chunk);
    if (!decoder || isDamaged || decoder.write(chunk)) continue;
    await Promise.race([new Promise((resolve) => decoder.once("drain", resolve)), finished]);
  }
  if (decoder && !isDamaged) {
    decoder.end();
    await finished;
  }
  return { packed: packed.end(), ...(decoder && !isDamaged && { unpacked: unpacked.end() }) };
}
