import { checkBlock } from "../../../test/check-block.js";
import { watchdog } from "./index.js";

checkBlock(watchdog, {
  reads: [
    [{ model: "ib700", action: "reset" }, { watchdog: "ib700,action=reset" }, { watchdog: "action=reset,model=ib700" }],
    [null, { watchdog: " " }],
  ],
  writes: [
    [{ watchdog: "ib700" }, { action: "none" }, { watchdog: "action=none" }],
    [{ watchdog: "ib700" }, null, { delete: "watchdog" }],
  ],
  refuses: [[{ action: "reboot" }, /^action: .*reset/]],
});
