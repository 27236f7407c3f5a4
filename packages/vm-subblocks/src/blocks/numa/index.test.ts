import { checkBlock } from "../../../test/check-block.js";
import { numa } from "./index.js";

checkBlock(numa, {
  reads: [
    [{ enabled: false }, { numa: "0" }],
    [
      { nodes: { numa7: { cpus: "0-1;4", memory: 512, policy: "bind" } } },
      { numa7: "policy=bind,memory=512,cpus=0-1;4" },
    ],
  ],
  writes: [
    [
      { numa: "1", numa0: "cpus=0" },
      { nodes: { numa0: { cpus: "0", hostnodes: "0" } } },
      { numa0: "cpus=0,hostnodes=0", delete: "numa" },
    ],
    [{ numa: "1", numa0: "cpus=0", numa1: "cpus=1" }, null, { delete: "numa,numa0,numa1" }],
  ],
  refuses: [
    [{ nodes: { numa0: { memory: 512 } } }, /^nodes.numa0.cpus: Missing value/],
    [{ nodes: { numa0: { cpus: "0,1" } } }, /joined by `;`/],
    [{ nodes: { numa: { cpus: "0" } } }, /Invalid slot/],
  ],
});
