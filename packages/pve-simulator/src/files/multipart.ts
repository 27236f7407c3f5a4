import { HttpError } from "../core/errors.js";
import { Intake, type ReceivedFile } from "./intake.js";

/** About what Proxmox has read by the time it looks for the text parts. */
const LOOKAHEAD = 64 * 1024;
const TEXT_PARTS = ["content", "checksum-algorithm", "checksum"];
const SOURCE = "/usr/share/perl5/PVE/APIServer/AnyEvent.pm";

/** The text parts of an upload, with the file's name among them, and the file. */
export interface Upload {
  readonly params: Record<string, string>;
  readonly file: ReceivedFile;
}

function refuse(reason: string): never {
  throw new HttpError(500, reason, `${reason}\n`);
}

/** Proxmox's complaint quotes several lines of the body, which makes it unfit for a status line. */
function disorder(): never {
  throw new HttpError(400, "Bad Request");
}

const truncated = (): never => refuse(`upload failed at ${SOURCE} line 1370.`);
const decoded = (latin1: string): string => Buffer.from(latin1, "latin1").toString().trim();

/**
 * Reads an upload as Proxmox does, which is not as the multipart standard says: text parts are found
 * only in one order, and everything from the file part up to the closing delimiter counts as the file.
 */
export async function readUpload(
  body: AsyncIterable<Buffer>,
  boundary: string,
  queryAlgorithm: string | undefined,
): Promise<Upload> {
  const chunks = body[Symbol.asyncIterator]();
  const next = async (): Promise<Buffer | undefined> => {
    const result = await chunks.next();
    return result.done ? undefined : result.value;
  };
  let head = "";
  for (let chunk; head.length < LOOKAHEAD && (chunk = await next());) head += chunk.toString("latin1");

  try {
    return await readParts(head, next, boundary, queryAlgorithm);
  } finally {
    while (await next());
  }
}

async function readParts(
  head: string,
  next: () => Promise<Buffer | undefined>,
  boundary: string,
  queryAlgorithm: string | undefined,
): Promise<Upload> {
  const delimiter = new RegExp(`(?=--${boundary.replace(/\W/g, "\\$&")}\r?\n)`);
  const parts = head.split(delimiter).filter((part) => part.startsWith(`--${boundary}`));
  const headersEnd = /\r?\n\r?\n/;
  const params: Record<string, string> = {};

  for (const name of TEXT_PARTS) {
    // The last part is never taken for a text part, since no delimiter follows it.
    const index = parts.slice(0, -1).findIndex((part) => part.split(headersEnd)[0]?.includes(`; name="${name}"`));
    if (index > 0) disorder();
    if (index === 0) params[name] = decoded(parts.shift()?.replace(/^.*?\r?\n\r?\n/s, "") ?? "");
  }

  const fileHeader = /^.*\r?\nContent-Disposition: form-data; name="(.*?)"; filename="([^"]+)"[^]*?\r?\n\r?\n/;
  const rest = parts.join("");
  const [header, field, filename] = fileHeader.exec(rest) ?? [];
  if (!header || !filename) return /"; filename="[^"]+"/.test(rest) ? disorder() : truncated();
  if (field !== "filename") {
    refuse(`wrong field name '${field}' for file upload, expected 'filename' at ${SOURCE} line 1325.`);
  }

  const intake = new Intake(params["checksum-algorithm"] ?? queryAlgorithm);
  const closed = await copyUntil(`--${boundary}--`, Buffer.from(rest.slice(header.length), "latin1"), next, intake);
  return closed ? { params: { ...params, filename: decoded(filename) }, file: intake.end() } : truncated();
}

/** Writes all that precedes `end` and its line break, and says whether `end` came. */
async function copyUntil(
  end: string,
  first: Buffer,
  next: () => Promise<Buffer | undefined>,
  intake: Intake,
): Promise<boolean> {
  for (let buffer = first; ;) {
    const at = buffer.indexOf(end);
    if (at >= 0) {
      const lineBreak = /\r?\n$|$/.exec(buffer.toString("latin1", Math.max(0, at - 2), at))?.[0] ?? "";
      intake.write(buffer.subarray(0, at - lineBreak.length));
      return true;
    }
    const safe = Math.max(0, buffer.length - end.length - 2);
    intake.write(buffer.subarray(0, safe));
    const chunk = await next();
    if (!chunk) return false;
    buffer = Buffer.concat([buffer.subarray(safe), chunk]);
  }
}
