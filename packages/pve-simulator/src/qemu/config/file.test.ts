import fc from "fast-check";
import { expect, it } from "vitest";
import { createConfig, formatConfig, parseConfig } from "./file.js";

const file = `#first%3A line
#second
cores: 2
ide2: local:100/vm-100-cloudinit.qcow2,media=cdrom
parent: before

[PENDING]
cores: 4
delete: net0,!scsi1

[special:cloudinit]
added: ciuser

[before]
cores: 1
snaptime: 1700000000
`;

it("reads every kind of section, and writes the same file", () => {
  const config = parseConfig(file);
  expect(config.values).toMatchObject({ description: "first: line\nsecond", cores: "2" });
  expect(config.pending).toEqual({ cores: "4" });
  expect(Object.fromEntries(config.deletes)).toEqual({ net0: false, scsi1: true });
  expect(config.snapshots.get("before")).toEqual({ cores: "1", snaptime: "1700000000" });
  expect(formatConfig(config)).toBe(file);
});

it("passes over unknown keys, values of the wrong type and unknown sections", () => {
  expect(parseConfig("bogus: 1\ncores: many\nonboot: yes\n[a b]\nname: x\n").values).toEqual({ onboot: "1" });
});

it("keeps any description as text, less its trailing white space", () => {
  const piece = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("\n", "\r", "%0A", "[PENDING]", "cores: 9"));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const description = `a${pieces.join("")}`;
      const { values, pending } = parseConfig(formatConfig(createConfig({ description, cores: "1" })));
      expect({ values, pending }).toEqual({ values: { description: description.trimEnd(), cores: "1" }, pending: {} });
    }),
    { seed: 1 },
  );
});
