import { checkBlock } from "../../../test/check-block.js";
import { usb } from "./index.js";

checkBlock(usb, {
  reads: [
    [{ usb0: { host: "046d:c52b", usb3: true } }, { usb0: "046d:c52b,usb3=1" }, { usb0: "usb3=yes,host=046d:c52b" }],
    [{ usb13: { mapping: "stick" } }, { usb13: "mapping=stick", usb1: " " }],
  ],
  writes: [[{ usb0: "mapping=stick" }, { usb0: { host: "1-2.3", usb3: false } }, { usb0: "host=1-2.3,usb3=0" }]],
  refuses: [
    [{ usb0: { usb3: true } }, /either host or mapping/],
    [{ usb0: { host: "" } }, /either host or mapping/],
    [{ usb0: { host: "spice", mapping: "stick" } }, /host.*mapping/],
    [{ usb0: { host: "mouse" } }, /^usb0.host: .*a port such as/],
  ],
});
