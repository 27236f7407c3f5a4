import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { archives, contents } from "../fixtures/archives.js";
import { read } from "./open-file.js";
import { stage } from "./stage.js";

const folder = mkdtempSync(join(tmpdir(), "unpack-"));
const scratch = join(folder, "scratch");
mkdirSync(scratch);
vi.stubEnv("TMPDIR", scratch);
afterEach(() => expect(readdirSync(scratch)).toEqual([]));
afterAll(() => rmSync(folder, { recursive: true }));

const sha256 = (...parts: Buffer[]) => createHash("sha256").update(Buffer.concat(parts)).digest("hex");

/** The hash of what would be uploaded. */
async function staged(name: string, bytes: Buffer, options = {}) {
  writeFileSync(join(folder, name), bytes);
  const defaults = { checksum: undefined, mayUnpack: true, maxBytes: 2 ** 30, verify: true, log() {} };
  const file = await stage(join(folder, name), { ...defaults, signal: new AbortController().signal, ...options });
  const chunks = [];
  for await (const chunk of read(file)) chunks.push(chunk);
  await file.handle.close();
  expect(sha256(...chunks)).toBe(file.sha256);
  return file.sha256;
}

describe.each(Object.entries(archives))("%s", (packing, archive) => {
  const name = `disk.raw.${packing}`;

  test("is unpacked, whatever its name", async () => {
    expect(await staged("disk", archive)).toBe(sha256(contents));
  });

  test("is left packed when told", async () => {
    expect(await staged(name, archive, { mayUnpack: false })).toBe(sha256(archive));
  });

  test("may have several streams", async () => {
    expect(await staged(name, Buffer.concat([archive, archive]))).toBe(sha256(contents, contents));
    const secondIsCut = Buffer.concat([archive, archive.subarray(0, -20)]);
    await expect(staged(name, secondIsCut)).rejects.toThrow(`${packing} archive`);
  });

  test("is refused when cut short", async () => {
    for (const length of [7, archive.length >> 1, archive.length - 1]) {
      await expect(staged(name, archive.subarray(0, length))).rejects.toThrow(
        `corrupt or unsupported ${packing} archive`,
      );
    }
  });

  test("with a damaged byte is refused, unless the contents are unharmed", async () => {
    let refusals = 0;
    for (let offset = 0; offset < archive.length; offset += Math.ceil(archive.length / 16)) {
      const damaged = Buffer.from(archive);
      damaged[offset]! ^= 0x55;
      const outcome = await staged(name, damaged).catch((error) => (refusals++, error.message));
      expect(outcome).toMatch(new RegExp(`${packing} archive|${sha256(contents)}`));
    }
    expect(refusals).toBeGreaterThan(10);
  });

  test("stops at the limit", async () => {
    await expect(staged(name, archive, { maxBytes: contents.length - 1 })).rejects.toMatchObject({
      attribute: "max_size",
    });
    expect(await staged(name, archive, { maxBytes: contents.length })).toBe(sha256(contents));
  });

  test("stops when aborted", async () => {
    const stop = new AbortController();
    await expect(staged(name, archive, { signal: stop.signal, log: () => stop.abort() })).rejects.toThrow(/aborted/);
  });
});

test("a checksum is that of the packed bytes, in either case", async () => {
  const value = createHash("sha512").update(archives.xz).digest("hex").toUpperCase();
  expect(await staged("a.xz", archives.xz, { checksum: { algorithm: "sha512", value } })).toBe(sha256(contents));
  const wrong = { checksum: { algorithm: "sha256", value: sha256(contents) } };
  await expect(staged("a.xz", archives.xz, wrong)).rejects.toMatchObject({ attribute: "checksum" });
});

test("an xz archive that the decoder cannot take is explained in words", async () => {
  const withSha256 =
    "/Td6WFoAAArh+wyhAgAhARYAAAB0L+WjAQADZGlzawAQRN7HIG6NfJ+7Suj3ZmaEBtJWf8f8GhYKnUcA/Pj46QABNATFgsGcGJtLmgEAAAAAClla";
  await expect(staged("a.xz", Buffer.from(withSha256, "base64"))).rejects.toThrow(/--check=sha256\. Unpack it/);
  await expect(staged("a.xz", archives.xz.subarray(0, 50))).rejects.toThrow(/the decoder rejects its data\.$/);
});
