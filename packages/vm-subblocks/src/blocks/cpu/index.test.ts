import { checkBlock } from "../../../test/check-block.js";
import { cpu } from "./index.js";

checkBlock(cpu, {
  reads: [
    [{ type: "host" }, { cpu: "host" }, { cpu: "cputype=host" }, { cpu: ",host," }],
    [{ type: "kvm64", flags: ["+aes", "-pcid"], hidden: true }, { cpu: "flags=+aes;-pcid,hidden=yes,cputype=kvm64" }],
    [
      { cores: 2, limit: 1.5 },
      { cores: "2", cpulimit: "1.50" },
    ],
    [null, { numa: "1", vcpus: "1" }],
  ],
  keeps: [
    [{ type: "host", flags: ["-pcid", "+aes"] }, { cpu: "host,flags=+aes;-pcid" }],
    [{ type: "host", flags: ["+aes;-pcid"] }, { cpu: "host,flags=+aes;-pcid" }],
    [{ type: "host", flags: [] }, { cpu: "host" }],
  ],
  writes: [
    [{}, { type: "a-future-model", limit: 0 }, { cpu: "a-future-model", cpulimit: "0" }],
    [{ cpu: "host,hidden=1", affinity: "0,2" }, { type: "max", affinity: "0,2" }, { cpu: "max" }],
    [{ cpu: "host,future=a", cores: "2" }, null, { delete: "cpu,cores" }],
  ],
  refuses: [
    [{ cores: 0 }, /^cores: /],
    [{ cores: 1.5 }, /^cores: /],
    [{ units: 0 }, /^units: .*at least 1/],
    [{ units: 10001 }, /^units: .*above 10000/],
    [{ flags: ["+aes"] }, /^type: Missing value/],
    [{ type: "host", flags: ["aes"] }, /^flags: .*a sign before each/],
    [{ type: "host,hidden=1" }, /^type: .*comma/],
  ],
});
