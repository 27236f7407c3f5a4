import { checkBlock } from "../../../test/check-block.js";
import { tpmState } from "./index.js";

const VOLUME = "local:100/vm-100-disk-2.raw";

checkBlock(tpmState, {
  reads: [
    [
      { datastore_id: "local", format: "raw", volume_id: VOLUME, version: "v2.0" },
      { tpmstate0: `${VOLUME},size=4M,version=v2.0` },
    ],
  ],
  writes: [
    [{}, { datastore_id: "local", version: "v2.0" }, { tpmstate0: "local:1,version=v2.0" }],
    [{ tpmstate0: `${VOLUME},version=v1.2` }, {}, { tpmstate0: VOLUME }],
    [{ tpmstate0: VOLUME }, null, { delete: "tpmstate0" }],
  ],
  refuses: [
    [{ datastore_id: "local", version: "2.0" }, /^version: /],
    [{ version: "v2.0" }, /^version: .*made as v1.2/, { tpmstate0: VOLUME }],
    [{}, /^version: .*made as v2.0/, { tpmstate0: `${VOLUME},version=v2.0` }],
  ],
});
