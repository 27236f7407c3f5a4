import { checkBlock } from "../../../test/check-block.js";
import { vga } from "./index.js";

checkBlock(vga, {
  reads: [
    [{ type: "std", memory: 32 }, { vga: "std,memory=32" }, { vga: "memory=32,type=std" }, { vga: "std,,memory=32," }],
    [null, { vga: " " }],
  ],
  keeps: [[{}, {}]],
  writes: [
    [{ vga: "std" }, { type: "a-future-adapter", clipboard: "vnc" }, { vga: "a-future-adapter,clipboard=vnc" }],
    [{ vga: "std,memory=32" }, { memory: 32 }, { vga: "memory=32" }],
  ],
  refuses: [
    [{ memory: 0 }, /^memory: /],
    [{ type: "std,memory=8" }, /comma/],
  ],
});
