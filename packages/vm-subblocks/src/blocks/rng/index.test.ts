import { checkBlock } from "../../../test/check-block.js";
import { rng } from "./index.js";

checkBlock(rng, {
  reads: [
    [
      { source: "/dev/urandom", max_bytes: 0 },
      { rng0: "/dev/urandom,max_bytes=0" },
      { rng0: "max_bytes=0,source=/dev/urandom" },
    ],
  ],
  writes: [
    [
      { rng0: "/dev/random,period=5" },
      { source: "/dev/random", max_bytes: 0 },
      { rng0: "source=/dev/random,max_bytes=0" },
    ],
  ],
  refuses: [
    [{ period: 5 }, /^source: Missing value/],
    [{ source: "/dev/zero" }, /^source: /],
    [{ source: "/dev/random", max_bytes: -1 }, /^max_bytes: /],
  ],
});
