import { checkBlock } from "../../../test/check-block.js";
import { audioDevice } from "./index.js";

checkBlock(audioDevice, {
  reads: [
    [{ device: "AC97", driver: "none" }, { audio0: "device=AC97,driver=none" }, { audio0: "driver=none,device=AC97" }],
  ],
  writes: [[{ audio0: "device=AC97,driver=none" }, { device: "intel-hda" }, { audio0: "device=intel-hda" }]],
  refuses: [
    [{ driver: "spice" }, /^device: Missing value/],
    [{ device: "ac97" }, /^device: /],
  ],
});
