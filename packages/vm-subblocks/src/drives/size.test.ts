import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDiskSize, isRoundedFrom, parseDiskSize, toAllocation } from "./size.js";

const [KIB, MIB, GIB] = [1024, 1024 ** 2, 1024 ** 3];
const capped = { numRuns: 20_000, interruptAfterTimeLimit: 1000 };

test.each([
  ...["32", "32G", "32g", "32GiB", "32 GB", " 32G\n", "32768M"].map((text) => [text, 32 * GIB] as const),
  ["0.5", 512 * MIB],
  ["1.5T", 1536 * GIB],
  ["4k", 4 * KIB],
  ["4097B", 4097],
  ["0.001K", 2],
  ["0T", 0],
])("reads %j", (text, bytes) => {
  expect(parseDiskSize(text)).toBe(bytes);
});

test.each(["", "G", "-1", "+1G", "1e3", "0x10", "1.", ".5", "1,5G", "1.5B", "1P", "1GG", "1iB", "8192T", "Infinity"])(
  "refuses %j",
  (text) => {
    expect(parseDiskSize(text)).toBeUndefined();
  },
);

test("any text is refused, or is a whole number of bytes that survives being written", () => {
  const sizeLike = fc.string({ unit: fc.constantFrom(..."0123456789..KMGTiBgb e-,\n"), maxLength: 8 });
  const holds = fc.property(fc.oneof(sizeLike, fc.string({ unit: "binary" })), (text) => {
    const bytes = parseDiskSize(text);
    return (
      bytes === undefined ||
      (Number.isSafeInteger(bytes) && bytes >= 0 && parseDiskSize(formatDiskSize(bytes)) === bytes)
    );
  });
  fc.assert(holds, capped);
});

test("any size survives being written, and is allocated to the next KiB in plain digits", () => {
  const holds = fc.property(fc.integer({ min: 1, max: 2 ** 50 }), (bytes) => {
    expect(parseDiskSize(formatDiskSize(bytes))).toBe(bytes);
    expect(toAllocation(bytes)).toMatch(/^\d+(\.\d*[1-9])?$/);
    expect(Number(toAllocation(bytes)) * GIB).toBe(Math.ceil(bytes / KIB) * KIB);
  });
  fc.assert(holds, capped);
});

test("a million digits are refused without backtracking", () => {
  for (const tail of ["", "x", ".1x", "B"]) expect(parseDiskSize("9".repeat(1e6) + tail)).toBeUndefined();
});

test("a storage rounds up, by at most an LVM extent", () => {
  expect([5, 6, 8].map((size) => isRoundedFrom(4.5 * MIB, size * MIB))).toEqual([true, true, true]);
  expect([4, 7, 12].map((size) => isRoundedFrom(4.5 * MIB, size * MIB))).toEqual([false, false, false]);
});
