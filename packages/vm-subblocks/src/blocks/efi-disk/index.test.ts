import { expect, test } from "vitest";
import { checkBlock } from "../../../test/check-block.js";
import { efiDisk } from "./index.js";

const VOLUME = "local-lvm:vm-100-disk-1";
const volume = { datastore_id: "local-lvm", format: "raw", volume_id: VOLUME };

const { change } = checkBlock(efiDisk, {
  reads: [
    [volume, { efidisk0: `${VOLUME},size=128K` }],
    [
      { ...volume, type: "4m", pre_enrolled_keys: true, ms_cert: "2023k" },
      { efidisk0: `${VOLUME},efitype=4m,ms-cert=2023k,pre-enrolled-keys=1,size=4M` },
    ],
  ],
  writes: [
    [
      { efidisk0: `${VOLUME},pre-enrolled-keys=1` },
      { pre_enrolled_keys: true, ms_cert: "2023k" },
      { efidisk0: `${VOLUME},pre-enrolled-keys=1,ms-cert=2023k` },
    ],
    [
      {},
      { datastore_id: "local", type: "4m", pre_enrolled_keys: false },
      { efidisk0: "local:1,efitype=4m,pre-enrolled-keys=0" },
    ],
    [{ efidisk0: VOLUME }, { type: "2m" }, { efidisk0: `${VOLUME},efitype=2m` }],
    [{ efidisk0: `${VOLUME},efitype=4m` }, null, { delete: "efidisk0" }],
    [{ efidisk0: VOLUME }, null, { delete: "efidisk0" }],
  ],
  refuses: [
    [{ ms_cert: "2023k" }, /^ms_cert: .*needs pre_enrolled_keys/, { efidisk0: VOLUME }],
    [{ pre_enrolled_keys: true, ms_cert: "2023" }, /would store 2023k/, { efidisk0: `${VOLUME},pre-enrolled-keys=1` }],
    [{ datastore_id: "local", type: "4m", pre_enrolled_keys: true, ms_cert: "2011" }, /would store 2023k/],
    [{ type: "4m" }, /^datastore_id: Missing value/],
    [{ type: "4m" }, /^type: .*made as 2m/, { efidisk0: VOLUME }],
    [{}, /^type: .*made as 4m/, { efidisk0: `${VOLUME},efitype=4m` }],
  ],
});

test("warns that no keys are enrolled in a volume that exists", () => {
  const { warnings } = change({ efidisk0: `${VOLUME},efitype=4m` }, { type: "4m", pre_enrolled_keys: true });
  expect(warnings).toEqual([expect.stringContaining("No keys are enrolled")]);
});

test("in opt-in ownership, removing the block keeps the volume", () => {
  expect(change({ efidisk0: VOLUME }, null, { state: volume, ownership: "opt-in" }).params).toEqual({});
});
