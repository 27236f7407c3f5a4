import { expect, test } from "vitest";
import { checkBlock } from "../../../test/check-block.js";
import { hostpci } from "./index.js";

const { change } = checkBlock(hostpci, {
  reads: [
    [
      { hostpci0: { id: "0000:01:00.0", xvga: true } },
      { hostpci0: "0000:01:00.0,x-vga=1" },
      { hostpci0: "x-vga=on,host=0000:01:00.0" },
    ],
    [{ hostpci15: { mapping: "gpu", rombar: false } }, { hostpci15: "mapping=gpu,rombar=0" }],
  ],
  keeps: [[{ hostpci0: { id: "0A:00.0" } }, { hostpci0: "0a:00.0" }]],
  writes: [
    [{}, { hostpci0: { id: "0A:00.0;0B:00.0" } }, { hostpci0: "0a:00.0;0b:00.0" }],
    [{ hostpci0: "01:00,pcie=1" }, { hostpci0: { mapping: "gpu", pcie: true } }, { hostpci0: "pcie=1,mapping=gpu" }],
  ],
  refuses: [
    [{ hostpci0: { pcie: true } }, /^hostpci0: .*either id or mapping/],
    [{ hostpci0: { id: "" } }, /^hostpci0: .*either id or mapping/],
    [{ hostpci0: { id: "01:00", mapping: "gpu" } }, /id.*mapping/],
    [{ hostpci0: { id: "gpu" } }, /^hostpci0.id: .*a PCI address/],
    [{ hostpci0: { mapping: "gpu", vendor_id: "10de" } }, /four hex digits/],
  ],
});

test("a mapping displaces an inherited address", () => {
  const { params } = change({ hostpci0: "01:00,pcie=1" }, { hostpci0: { mapping: "gpu" } }, { ownership: "opt-in" });
  expect(params).toEqual({ hostpci0: "pcie=1,mapping=gpu" });
});
