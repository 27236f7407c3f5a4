import { expect, test } from "vitest";
import { checkBlock } from "../../../test/check-block.js";
import { smbios } from "./index.js";

const UUID = "123e4567-e89b-42d3-a456-426614174000";
const LINE = `uuid=${UUID}`;

const { change } = checkBlock(smbios, {
  reads: [
    [null, { smbios1: LINE }, { smbios1: " " }],
    [
      { uuid: UUID, serial: "abcd" },
      { smbios1: `${LINE},serial=abcd` },
      { smbios1: `serial=YWJjZA==,base64=1,${LINE}` },
      { smbios1: `${LINE},base64=on,serial=YWJjZA` },
    ],
  ],
  keeps: [[{ uuid: UUID.toUpperCase() }, { smbios1: LINE }]],
  writes: [
    [{ smbios1: LINE }, { product: "é,☕" }, { smbios1: `${LINE},base64=1,product=w6ks4piV` }],
    [
      { smbios1: `${LINE},serial=abcd` },
      { serial: "abcd", sku: "0" },
      { smbios1: `${LINE},serial=YWJjZA==,base64=1,sku=MA==` },
    ],
    [{ smbios1: `${LINE},base64=1,sku=MA==` }, null, { smbios1: LINE }],
  ],
  refuses: [
    [{ uuid: "1234" }, /^uuid: .*a UUID/],
    [{ uuid: "" }, /^uuid: .*cannot be empty/],
    [{ sku: "a".repeat(200), serial: "a".repeat(200) }, /limit of 512/],
  ],
});

test("a new VM gets a UUID of its own with its texts, and one that has none stays so", () => {
  const [first, second] = [1, 2].map(() => change({}, { sku: "0" }).params.smbios1);
  expect(first).toMatch(/^base64=1,sku=MA==,uuid=[\da-f-]{36}$/);
  expect(second).not.toBe(first);
  expect(change({ cores: "1" }, { sku: "0" }).params).toEqual({ smbios1: "base64=1,sku=MA==" });
});
