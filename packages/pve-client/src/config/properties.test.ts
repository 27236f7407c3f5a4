import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CONFIG_KEYS, formatProperties, parseProperties, propertySpec, SLOT_FAMILIES } from "./index.js";

const MAC = "BC:24:11:00:00:01";
const runs = { seed: 1, numRuns: 2000, interruptAfterTimeLimit: 20_000, markInterruptAsFailure: true };
const keys = Object.keys({ ...CONFIG_KEYS, ...SLOT_FAMILIES }).filter((key) => propertySpec(key)?.properties);

test.each([
  ["cpu", "host,flags=+aes;-pcid", { cputype: "host", flags: "+aes;-pcid" }, "host,flags=+aes;-pcid"],
  ["cpu", "hidden=on,cputype=host", { hidden: "on", cputype: "host" }, "host,hidden=on"],
  ["vga", ",std,,memory=16,", { type: "std", memory: "16" }, "std,memory=16"],
  ["vga", " ", {}, ""],
  ["agent", "1,freeze-fs-on-backup=0", { enabled: "1", "freeze-fs": "0" }, "1,freeze-fs=0"],
  [
    "net0",
    `virtio=${MAC},bridge=vmbr0`,
    { model: "virtio", macaddr: MAC, bridge: "vmbr0" },
    `virtio=${MAC},bridge=vmbr0`,
  ],
  ["net", `macaddr=${MAC},model=e1000`, { macaddr: MAC, model: "e1000" }, `e1000=${MAC}`],
  ["net0", `igb,macaddr=${MAC}`, { model: "igb", macaddr: MAC }, `igb,macaddr=${MAC}`],
  ["scsi3", "volume=a:b,new-option=x=y", { file: "a:b", "new-option": "x=y" }, "a:b,new-option=x=y"],
  ["ide2", "file=local:iso/a=b.iso", { file: "local:iso/a=b.iso" }, "file=local:iso/a=b.iso"],
  ["startup", "3,up=0", { order: "3", up: "0" }, "order=3,up=0"],
  ["numa0", "cpus=0-1;4", { cpus: "0-1;4" }, "cpus=0-1;4"],
  ["boot", "cdn", { legacy: "cdn" }, "cdn"],
  ["future0", "bare,constructor=1", { "": "bare", constructor: "1" }, "bare,constructor=1"],
])("%s: %s", (key, text, properties, formatted) => {
  expect([...parseProperties(key, text)]).toEqual(Object.entries(properties));
  expect(formatProperties(key, parseProperties(key, text))).toBe(formatted);
});

test("zero and false are values", () => {
  expect(formatProperties("net", Object.entries({ model: "virtio", queues: 0, firewall: false }))).toBe(
    "virtio,queues=0,firewall=0",
  );
});

test.each(["a,tag=1", "a\nargs: x", "a\r", "a\0", "", " ", NaN])("the value %j is refused", (value) => {
  expect(() => formatProperties("net0", [["bridge", value]])).toThrow(RangeError);
});

describe("for any key", () => {
  const key = fc.constantFrom(...keys, "future0");
  const word = fc.oneof(
    fc.constantFrom("", ",", "=", " ", "virtio", "file", "volume", "model", "macaddr", "__proto__"),
    fc.string(),
  );

  test("any values are either refused or read back as they were", () => {
    const cases = fc.constantFrom(...keys).chain((key) => {
      const names = fc.constantFrom(...Object.keys(propertySpec(key)?.properties ?? {}), "unknown-option");
      return fc.tuple(fc.constant(key), fc.array(fc.tuple(names, fc.oneof(word, fc.string({ unit: "binary" })))));
    });
    fc.assert(
      fc.property(cases, ([key, entries]) => {
        const isSafe = entries.every(([, value]) => value.trim() !== "" && !/[,\0\r\n]/.test(value));
        if (isSafe) expect(parseProperties(key, formatProperties(key, entries))).toEqual(new Map(entries));
        else expect(() => formatProperties(key, entries)).toThrow(RangeError);
      }),
      runs,
    );
  });

  test("any line is read, and means the same once written", () => {
    fc.assert(
      fc.property(key, fc.array(word), (key, words) => {
        const properties = parseProperties(key, words.join(""));
        expect(parseProperties(key, formatProperties(key, properties))).toEqual(properties);
      }),
      runs,
    );
  });
});
