import { slotKeyed, slotValue } from "../../core.js";

/** Serial ports. */
export const serialDevice = slotKeyed({
  families: ["serial"],
  description: "Serial ports; most cloud images want one. Changes need a restart.",
  fields: {
    device: slotValue("serial", "`socket` for a console, or a host device such as `/dev/ttyS0`, which is root only.", {
      form: "`socket` or a path below /dev",
    }),
  },
});
