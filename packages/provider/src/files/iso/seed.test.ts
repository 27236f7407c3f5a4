import { describe, expect, test } from "vitest";
import { isoReaders, readIso } from "../fixtures/read-iso.js";
import { buildSeed } from "./seed.js";

const nothing = { user_data: null, meta_data: null, network_config: null, vendor_data: null };
const full = {
  user_data: `#cloud-config\r\n# café 🙂\n${"x".repeat(70_000)}`,
  meta_data: "instance-id: web\n",
  network_config: "v".repeat(2048),
  vendor_data: "",
};

test.skipIf(isoReaders.length === 0 && process.env.CI !== "true")(
  "xorriso or bsdtar is there to check the image",
  () => {
    expect(isoReaders).not.toEqual([]);
  },
);

describe.each(isoReaders)("%s", (reader) => {
  test.each([false, true])("reads the four files back (Joliet: %s)", (joliet) => {
    const { files, label } = readIso(reader, buildSeed(full).image, joliet);
    expect(files).toEqual({
      "user-data": full.user_data,
      "meta-data": full.meta_data,
      "network-config": full.network_config,
      "vendor-data": "",
    });
    if (reader === "xorriso") expect(label).toBe("cidata");
  });

  test("finds the two files that cloud-init needs, even if neither was given", () => {
    const { image, hash } = buildSeed({ ...nothing, network_config: "version: 2" });
    const expected = { "user-data": "", "meta-data": `instance-id: iid-${hash}\n`, "network-config": "version: 2" };
    expect(readIso(reader, image).files).toEqual(expected);
  });
});

test("both volume descriptors bear the label", () => {
  const { image } = buildSeed(full);
  const label = (sector: number) => Buffer.from(image.subarray(sector * 2048 + 40, sector * 2048 + 72));
  expect([label(16).toString().trim(), label(17).swap16().toString("utf16le").trim()]).toEqual(["cidata", "cidata"]);
});

test("equal contents give equal images, and others another hash", () => {
  expect(buildSeed({ ...full }).image.equals(buildSeed(full).image)).toBe(true);
  expect(buildSeed({ ...nothing, user_data: "a" }).hash).not.toBe(buildSeed({ ...nothing, vendor_data: "a" }).hash);
});

test("a byte order mark is left out", () => {
  const imageOf = (user_data: string) => buildSeed({ ...full, user_data }).image;
  expect(imageOf(`\uFEFF${full.user_data}`).equals(imageOf(full.user_data))).toBe(true);
});
