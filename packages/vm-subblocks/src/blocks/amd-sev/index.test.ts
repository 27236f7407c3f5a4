import { checkBlock } from "../../../test/check-block.js";
import { amdSev } from "./index.js";

checkBlock(amdSev, {
  reads: [
    [{ type: "snp", allow_smt: false }, { "amd-sev": "snp,allow-smt=0" }, { "amd-sev": "allow-smt=no,type=snp" }],
  ],
  writes: [
    [{ "amd-sev": "std" }, { type: "es", no_key_sharing: false }, { "amd-sev": "type=es,no-key-sharing=0" }],
    [{ "amd-sev": "std" }, null, { delete: "amd-sev" }],
  ],
  refuses: [
    [{ no_debug: true }, /^type: Missing value/],
    [{ type: "sev" }, /^type: /],
  ],
});
