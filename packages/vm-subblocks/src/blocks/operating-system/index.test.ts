import { checkBlock } from "../../../test/check-block.js";
import { operatingSystem } from "./index.js";

checkBlock(operatingSystem, {
  reads: [[{ type: "win11" }, { ostype: "win11" }]],
  writes: [
    [{ ostype: "other" }, { type: "l26" }, { ostype: "l26" }],
    [{ ostype: "l26" }, {}, { delete: "ostype" }],
  ],
  refuses: [[{ type: "linux" }, /^type: .*l26/]],
});
