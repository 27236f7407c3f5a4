import { checkBlock } from "../../../test/check-block.js";
import { parallel } from "./index.js";

checkBlock(parallel, {
  reads: [[{ parallel2: { device: "/dev/usb/lp0" } }, { parallel2: "/dev/usb/lp0" }]],
  writes: [
    [
      { parallel0: "/dev/parport0" },
      { parallel1: { device: "/dev/parport0" } },
      { parallel1: "/dev/parport0", delete: "parallel0" },
    ],
  ],
  refuses: [
    [{ parallel0: {} }, /^parallel0.device: Missing value/],
    [{ parallel0: { device: "/dev/sda" } }, /parportN/],
  ],
});
