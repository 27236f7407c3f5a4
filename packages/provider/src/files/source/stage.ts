import { createHash } from "node:crypto";
import { open, stat } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import { formatSize } from "@terramox/pve-client/config";
import { describeSource, isUrl, packingOf, type Packing } from "../names.js";
import { FileProblem } from "../problem.js";
import { read, spool, type OpenFile } from "./open-file.js";
import { createProgress } from "./progress.js";
import { detectPacking, unpack } from "./unpack.js";
import type { WebOptions } from "./web.js";

export interface StageOptions extends WebOptions {
  readonly mayUnpack: boolean;
  /** The most that a download or an archive may put into the temporary folder. */
  readonly maxBytes: number;
  readonly log: (line: string) => void;
}

/** What a source was when it was last read. */
export interface SourceRecord {
  /** Changes when the source does, and is cheap to get: a length with a time or an ETag. */
  readonly version: string;
  readonly sha256: string;
}

/** The bytes to upload. The caller closes the handle. */
export interface Staged extends OpenFile {
  readonly sha256: string;
  readonly source: SourceRecord;
}

/** Fetches, checks and unpacks a source. It has to finish before the upload, which must state its length. */
export async function stage(source: string, options: StageOptions): Promise<Staged> {
  const file = await (isUrl(source) ? download(source, options) : openLocal(source)).catch(unreadable(source, options));
  let staged: Staged | undefined;
  try {
    const record = { version: file.version, sha256: await digest(file, "sha256", options.signal) };
    await verify(file, record.sha256, options);
    const packing = options.mayUnpack ? await detectPacking(file) : undefined;
    const expected = options.mayUnpack ? packingOf(source) : undefined;
    if (expected && !packing)
      throw new FileProblem("source", `${describeSource(source)} is named like a .${expected} archive, but is none.`);
    const content = packing ? await extract(file, packing, source, options) : { ...file, sha256: record.sha256 };
    return (staged = { ...content, source: record });
  } finally {
    if (staged?.handle !== file.handle) await file.handle.close();
  }
}

/** Whether a source differs from its record. A local file is read only if its length or its time has changed. */
export async function hasChanged(source: string, record: SourceRecord, options: WebOptions): Promise<boolean> {
  try {
    if (isUrl(source)) {
      const response = await (await import("./web.js")).fetchUrl("HEAD", source, options);
      return versionOf(response.resume()) !== record.version;
    }
    const file = await openLocal(source);
    try {
      return file.version !== record.version && (await digest(file, "sha256", options.signal)) !== record.sha256;
    } finally {
      await file.handle.close();
    }
  } catch (error) {
    return unreadable(source, options)(error);
  }
}

function unreadable(source: string, { signal }: WebOptions): (error: unknown) => never {
  return (error) => {
    if (error instanceof FileProblem || signal.aborted) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = code === "ECONNRESET" ? "the connection broke before the end" : message || code;
    throw new FileProblem("source", `Cannot read ${describeSource(source)}: ${cause}.`);
  };
}

async function openLocal(path: string): Promise<OpenFile & { version: string }> {
  // Opening a pipe would block.
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("it is not a regular file");
  return { handle: await open(path), size: stats.size, version: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` };
}

async function download(url: string, options: StageOptions): Promise<OpenFile & { version: string }> {
  const response = await (await import("./web.js")).fetchUrl("GET", url, options);
  const total = Number(response.headers["content-length"]) || undefined;
  try {
    const file = await spool(metered(response, `Fetching ${describeSource(url)}`, total, options));
    return { ...file, version: versionOf(response) };
  } finally {
    response.destroy();
  }
}

/** The length comes last, since a server may state it for only one of GET and HEAD. */
function versionOf({ headers }: IncomingMessage): string {
  return headers.etag ?? headers["last-modified"] ?? headers["content-length"] ?? "";
}

async function digest(file: OpenFile, algorithm: string, signal: AbortSignal): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of read(file)) {
    signal.throwIfAborted();
    hash.update(chunk);
  }
  return hash.digest("hex");
}

async function verify(file: OpenFile, sha256: string, { checksum, signal }: StageOptions): Promise<void> {
  if (!checksum) return;
  const actual = checksum.algorithm === "sha256" ? sha256 : await digest(file, checksum.algorithm, signal);
  if (actual === checksum.value.toLowerCase()) return;
  const detail = `The source's ${checksum.algorithm} checksum is ${actual}, not ${checksum.value}.`;
  throw new FileProblem("checksum", `${detail} For an archive, give the checksum of the packed file.`);
}

async function extract(
  file: OpenFile,
  packing: Packing,
  source: string,
  options: StageOptions,
): Promise<OpenFile & { sha256: string }> {
  const name = describeSource(source);
  const hash = createHash("sha256");
  async function* contents(): AsyncIterable<Uint8Array> {
    try {
      for await (const chunk of unpack(file, packing)) {
        hash.update(chunk);
        yield chunk;
      }
    } catch (error) {
      const cause = (error as Error).message.replace(/\.$/, "");
      throw new FileProblem("source", `${name} is a corrupt or unsupported ${packing} archive: ${cause}.`);
    }
  }
  const unpacked = await spool(metered(contents(), `Unpacking ${name}`, undefined, options)).catch((error: unknown) => {
    if (error instanceof FileProblem || options.signal.aborted) throw error;
    throw new FileProblem(
      "source",
      `Cannot unpack ${name} in the temporary folder, which TMPDIR sets: ${String(error)}`,
    );
  });
  return { ...unpacked, sha256: hash.digest("hex") };
}

/** Passes chunks on, with the size limit, the abort signal and the progress log applied. */
async function* metered(
  chunks: AsyncIterable<Uint8Array>,
  activity: string,
  total: number | undefined,
  { maxBytes, signal, log }: StageOptions,
): AsyncIterable<Uint8Array> {
  const report = createProgress(log, activity, total);
  let done = 0;
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    done += chunk.length;
    if (done > maxBytes) {
      const detail = `${activity} gives more than the limit of ${formatSize(maxBytes)}.`;
      throw new FileProblem("max_size", `${detail} If that is to be expected, raise max_size.`);
    }
    report(done);
    yield chunk;
    // Unpacking zeros does no I/O, and would otherwise keep every other call waiting.
    await setImmediate();
  }
}
