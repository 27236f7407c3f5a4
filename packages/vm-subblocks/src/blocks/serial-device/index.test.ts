import { checkBlock } from "../../../test/check-block.js";
import { serialDevice } from "./index.js";

checkBlock(serialDevice, {
  reads: [
    [
      { serial0: { device: "socket" }, serial3: { device: "/dev/ttyS0" } },
      { serial0: "socket", serial3: "/dev/ttyS0" },
    ],
  ],
  writes: [
    [
      { serial0: "/dev/ttyS0" },
      { serial0: { device: "/dev/ttyS0" }, serial1: { device: "socket" } },
      { serial1: "socket" },
    ],
  ],
  refuses: [
    [{ serial0: {} }, /^serial0.device: Missing value/],
    [{ serial0: {} }, /^serial0.device: Missing value/, { serial0: "socket" }],
    [{ serial0: { device: "ttyS0" } }, /a path below/],
  ],
});
