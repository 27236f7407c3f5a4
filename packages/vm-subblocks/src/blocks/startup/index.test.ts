import { checkBlock } from "../../../test/check-block.js";
import { startup } from "./index.js";

checkBlock(startup, {
  reads: [
    [{ order: 3 }, { startup: "3" }, { startup: "order=3" }],
    [{ up_delay: 0, down_delay: 9 }, { startup: "down=9,up=0" }],
  ],
  writes: [
    [{ startup: "3,up=5" }, { order: 0, down_delay: 0 }, { startup: "order=0,down=0" }],
    [{ startup: "3" }, {}, { delete: "startup" }],
  ],
  refuses: [
    [{ order: -1 }, /^order: /],
    [{ up_delay: 0.5 }, /^up_delay: /],
  ],
});
