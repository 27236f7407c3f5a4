import { checkBlock } from "../../../test/check-block.js";
import { virtiofs } from "./index.js";

checkBlock(virtiofs, {
  reads: [
    [
      { virtiofs9: { mapping: "share", direct_io: true } },
      { virtiofs9: "share,direct-io=1" },
      { virtiofs9: "direct-io=on,dirid=share" },
    ],
  ],
  writes: [
    [
      { virtiofs0: "share,cache=auto" },
      { virtiofs0: { mapping: "other", expose_acl: false } },
      { virtiofs0: "other,expose-acl=0" },
    ],
  ],
  refuses: [
    [{ virtiofs0: { cache: "auto" } }, /^virtiofs0.mapping: Missing value/],
    [{ virtiofs0: { mapping: "/srv" } }, /^virtiofs0.mapping: /],
  ],
});
