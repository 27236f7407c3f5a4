import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  ConfigBody,
  formatSize,
  isRootOnly,
  keySpec,
  parseBoolean,
  parseSize,
  parseSlot,
  parseVolumeId,
  propertySpec,
} from "./index.js";

test("booleans are read in every spelling", () => {
  expect(["1", "on", "YES", "True"].map(parseBoolean)).toEqual([true, true, true, true]);
  expect(["0", "Off", "no", "FALSE"].map(parseBoolean)).toEqual([false, false, false, false]);
  expect(["", "2", "on\n", undefined].map(parseBoolean)).toEqual([undefined, undefined, undefined, undefined]);
});

describe("sizes", () => {
  test.each([
    ["32G", 32 * 2 ** 30, "32G"],
    ["1.5GiB", 1536 * 2 ** 20, "1536M"],
    ["104858K", 107374592, "104858K"],
    ["0.1K", 102, "102"],
    ["0T", 0, "0"],
    ["1024T", 2 ** 50, "1024T"],
  ])("%s", (text, bytes, formatted) => {
    expect([parseSize(text), formatSize(bytes)]).toEqual([bytes, formatted]);
  });

  test.each(["", "G", "-1G", "+1G", "1e3", "8g", "1 G", "99999999T", undefined])("%j is none", (text) => {
    expect(parseSize(text)).toBeUndefined();
  });

  test("any whole number of bytes survives being written and read", () => {
    const bytes = fc.oneof(
      fc.maxSafeNat(),
      fc.tuple(fc.nat(4096), fc.nat(40)).map(([n, shift]) => n * 2 ** shift),
    );
    fc.assert(
      fc.property(bytes, (n) => parseSize(formatSize(n)) === n),
      { seed: 1, numRuns: 5000 },
    );
    for (const bad of [-1, 0.5, NaN]) expect(() => formatSize(bad)).toThrow(RangeError);
  });
});

test.each([
  [
    "local:100/vm-100-disk-0.qcow2",
    { storage: "local", ownerId: 100, format: "qcow2", isBase: false, baseName: undefined },
  ],
  ["local:108/vm-100-disk-1.raw", { ownerId: 108 }],
  ["my.lvm:vm-100-disk-0", { storage: "my.lvm", ownerId: 100, format: undefined, isCloudInit: false }],
  ["local:100/base-100-disk-0.raw", { isBase: true, baseName: undefined }],
  [
    "local:100/base-100-disk-1.raw/101/vm-101-disk-1.qcow2",
    { ownerId: 101, isBase: false, baseName: "100/base-100-disk-1.raw" },
  ],
  ["zfs:base-100-disk-0/vm-101-disk-0", { ownerId: 101, baseName: "base-100-disk-0" }],
  ["ceph:vm-9999-pvc-0a1b", { ownerId: 9999 }],
  ["local:100/vm-100-cloudinit.qcow2", { isCloudInit: true }],
  ["local-lvm:cloudinit", { isCloudInit: true, ownerId: undefined }],
  [
    "local:iso/vm-100-cloudinit.iso",
    { content: "iso", fileName: "vm-100-cloudinit.iso", isCloudInit: false, ownerId: undefined },
  ],
  ["/dev/disk/by-id/usb-a:0", { kind: "path", path: "/dev/disk/by-id/usb-a:0" }],
])("the volume %s", (id, parts) => {
  expect(parseVolumeId(id)).toMatchObject(parts);
});

test("none and cdrom are no volumes", () => {
  expect(["none", "cdrom", "local:", ""].map(parseVolumeId)).toEqual([undefined, undefined, undefined, undefined]);
});

test("slots have Proxmox's exact ranges", () => {
  expect(parseSlot("scsi30")).toEqual({ family: "scsi", index: 30 });
  expect(["scsi31", "net32", "net01", "net", "net-1", "rng0", "constructor0"].filter(parseSlot)).toEqual([]);
  expect([keySpec("numa")?.type, keySpec("numa7")?.slots, propertySpec("numa")?.slots]).toEqual(["boolean", 8, 8]);
  expect(keySpec("toString")).toBeUndefined();
});

test.each([
  ["affinity", undefined, true],
  ["parallel0", undefined, true],
  ["cores", "2", false],
  ["description", "/dev/sda", false],
  ["serial0", "socket", false],
  ["serial0", "/dev/ttyS0", true],
  ["usb0", "SPICE,usb3=1", false],
  ["usb0", "mapping=stick", false],
  ["usb0", "host=1-2", true],
  ["hostpci0", "mapping=gpu", false],
  ["hostpci0", "mapping=gpu,romfile=a.rom", true],
  ["hostpci0", "01:00", true],
  ["scsi0", "/dev/sdb", true],
  ["efidisk0", "local:0,import-from=/tmp/a.raw", true],
  ["ide2", "cdrom,media=cdrom", false],
])("%s = %s takes root: %s", (key, value, expected) => {
  expect(isRootOnly(key, value)).toBe(expected);
});

test("in a body, the later of a set and a delete wins", () => {
  const body = new ConfigBody();
  expect([body.isEmpty, body.toParams()]).toEqual([true, {}]);
  body.appendDelete("ide2").set("ide2", "none").set("vga", "std").appendDelete("vga").appendDelete("cpu");
  body.set("acpi", false).set("name", "a").omit("name");
  expect(body.toParams()).toEqual({ ide2: "none", acpi: "0", delete: "vga,cpu" });
  expect(() => body.appendDelete("net0,scsi0")).toThrow(RangeError);
});
