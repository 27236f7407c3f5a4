import { checkBlock } from "../../../test/check-block.js";
import { agent } from "./index.js";

checkBlock(agent, {
  reads: [
    [{ enabled: true }, { agent: "1" }, { agent: "enabled=1" }, { agent: "on" }, { agent: "enabled=YES," }],
    [{ enabled: false, trim: true }, { agent: "fstrim_cloned_disks=true,enabled=off" }],
    [
      { enabled: true, freeze_fs: false },
      { agent: "1,freeze-fs=0" },
      { agent: "1,freeze-fs-on-backup=0" },
      { agent: "1,guest-fsfreeze=no" },
    ],
  ],
  writes: [
    [{}, { enabled: false }, { agent: "0" }],
    [{ agent: "1,freeze-fs-on-backup=0" }, { enabled: true, freeze_fs: true }, { agent: "1,freeze-fs=1" }],
    [{ agent: "1,type=isa" }, null, { delete: "agent" }],
  ],
  refuses: [
    [{ trim: true }, /^enabled: Missing value/],
    [{ enabled: true, type: "usb" }, /^type: .*virtio/],
  ],
});
