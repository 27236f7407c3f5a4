import { ascii, bigEndian, bothEndian, join, littleEndian, sectorsFor, ucs2 } from "./fields.js";
import { NO_DATE, RECORD_DATE, SECTOR, VOLUME_DATE } from "./fields.js";

interface Extent {
  readonly sector: number;
  readonly size: number;
}

/** One of the two descriptions of the same files. It takes three sectors: two path tables and the root directory. */
interface Tree {
  readonly descriptorSector: number;
  readonly firstSector: number;
  readonly isJoliet: boolean;
}

const PRIMARY: Tree = { descriptorSector: 16, firstSector: 19, isJoliet: false };
const JOLIET: Tree = { descriptorSector: 17, firstSector: 22, isJoliet: true };
const TERMINATOR_SECTOR = 18;
const FIRST_FILE_SECTOR = 25;
// Readers that look ahead refuse an image which ends too soon.
const PADDING_SECTORS = 8;

/**
 * Builds an ISO 9660 image with a handful of files in its root. Their names are in Rock Ridge and in Joliet, since plain
 * ISO 9660 has neither lower case nor hyphens. They must differ within their first eight characters.
 */
export function buildIso(label: string, files: Readonly<Record<string, Uint8Array>>): Buffer {
  let next = FIRST_FILE_SECTOR;
  const placed = Object.entries(files)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, bytes]) => {
      const sector = next;
      next += Math.max(1, sectorsFor(bytes.length));
      return { name, bytes, sector, size: bytes.length };
    });
  const sectors = next + PADDING_SECTORS;
  const image = Buffer.alloc(sectors * SECTOR);
  const put = (sector: number, bytes: Uint8Array): void => image.set(bytes, sector * SECTOR);

  for (const tree of [PRIMARY, JOLIET]) {
    const root = rootOf(tree);
    put(tree.descriptorSector, descriptor(tree, label, sectors));
    put(tree.firstSector, join([1, 0], littleEndian(root.sector, 4), littleEndian(1, 2), [0, 0]));
    put(tree.firstSector + 1, join([1, 0], bigEndian(root.sector, 4), bigEndian(1, 2), [0, 0]));
    put(root.sector, directory(tree, placed));
  }
  put(TERMINATOR_SECTOR, join([255], ascii("CD001"), [1]));
  for (const { sector, bytes } of placed) put(sector, bytes);
  return image;
}

function rootOf(tree: Tree): Extent {
  return { sector: tree.firstSector + 2, size: SECTOR };
}

function descriptor(tree: Tree, label: string, sectors: number): Buffer {
  const encode = tree.isJoliet ? ucs2 : ascii;
  const text = (value: string, bytes: number): Buffer => encode(value.padEnd(bytes)).subarray(0, bytes);
  const pathTableBytes = 10;
  return join(
    [tree.isJoliet ? 2 : 1],
    ascii("CD001"),
    [1, 0],
    text("", 32),
    text(label, 32),
    Buffer.alloc(8),
    bothEndian(sectors, 4),
    ascii((tree.isJoliet ? "%/E" : "").padEnd(32, "\0")),
    // The first volume of a set of one.
    bothEndian(1, 2),
    bothEndian(1, 2),
    bothEndian(SECTOR, 2),
    bothEndian(pathTableBytes, 4),
    littleEndian(tree.firstSector, 4),
    Buffer.alloc(4),
    bigEndian(tree.firstSector + 1, 4),
    Buffer.alloc(4),
    record([0], rootOf(tree), "directory"),
    // No volume set, publisher, preparer or application; no copyright, abstract or bibliography file.
    ...[128, 128, 128, 128, 37, 37, 37].map((bytes) => text("", bytes)),
    join(VOLUME_DATE, VOLUME_DATE, NO_DATE, NO_DATE),
    [1],
  );
}

function directory(tree: Tree, files: readonly (Extent & { readonly name: string })[]): Buffer {
  const rockRidge = (...entries: Buffer[]): Buffer[] => (tree.isJoliet ? [] : entries);
  const shortName = (name: string): string => `${name.toUpperCase().replace(/\W/g, "_").slice(0, 8)}.;1`;
  // SP and ER announce Rock Ridge; PX gives a mode and NM a name.
  const announcement = [entry("SP", [0xbe, 0xef, 0]), entry("ER", join([10, 0, 0, 1], ascii("RRIP_1991A")))];
  return join(
    record([0], rootOf(tree), "directory", rockRidge(...announcement, mode(0o40555))),
    record([1], rootOf(tree), "directory", rockRidge(mode(0o40555))),
    ...files.map((file) => {
      const identifier = tree.isJoliet ? ucs2(file.name) : ascii(shortName(file.name));
      return record(identifier, file, "file", rockRidge(mode(0o100444), entry("NM", join([0], ascii(file.name)))));
    }),
  );
}

function record(
  name: Buffer | number[],
  { sector, size }: Extent,
  kind: "file" | "directory",
  extra: Buffer[] = [],
): Buffer {
  const even = (bytes: Buffer): Buffer => (bytes.length % 2 === 0 ? bytes : join(bytes, [0]));
  const flags = kind === "directory" ? 2 : 0;
  const place = join(bothEndian(sector, 4), bothEndian(size, 4));
  const head = even(join([0, 0], place, RECORD_DATE, [flags, 0, 0], bothEndian(1, 2), [name.length], name));
  const bytes = even(join(head, ...extra));
  bytes[0] = bytes.length;
  return bytes;
}

function entry(signature: string, data: Buffer | number[]): Buffer {
  return join(ascii(signature), [data.length + 4, 1], data);
}

function mode(bits: number): Buffer {
  const [links, user, group] = [1, 0, 0];
  return entry("PX", join(...[bits, links, user, group].map((value) => bothEndian(value, 4))));
}
