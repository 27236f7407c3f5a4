import { expect, test } from "vitest";
import { checkBlock } from "../../../test/check-block.js";
import { cdrom } from "./index.js";

const ISO = "local:iso/a.iso,media=cdrom,size=4M";
const DISK = "local-lvm:vm-100-disk-0,discard=on,size=8G";

const { change } = checkBlock(cdrom, {
  reads: [
    [{ ide2: { file_id: "local:iso/a.iso" } }, { ide2: ISO }, { ide2: "media=cdrom,file=local:iso/a.iso" }],
    [{ sata0: { file_id: "none" } }, { sata0: "none,media=cdrom" }, { sata0: "none" }],
    [{ ide0: { file_id: "cdrom" } }, { ide0: "cdrom,media=cdrom" }],
    [null, { ide2: "local:100/vm-100-cloudinit.qcow2,media=cdrom" }, { ide0: DISK }],
  ],
  writes: [
    [{}, { ide2: { file_id: "none" } }, { ide2: "none,media=cdrom" }],
    [{ ide2: ISO }, { ide2: { file_id: "local:iso/b.iso" } }, { ide2: "local:iso/b.iso,media=cdrom" }],
    [{ ide2: ISO, ide0: DISK }, null, { delete: "ide2" }],
  ],
  refuses: [
    [{ virtio0: { file_id: "none" } }, /^virtio0: Invalid slot/],
    [{ ide2: {} }, /^ide2.file_id: Missing value/],
    [{ ide2: { file_id: "local-lvm:8" } }, /must be the volume ID of an ISO/],
    [{ ide2: { file_id: "local-lvm:cloudinit" } }, /must be the volume ID of an ISO/],
    [{ ide2: { file_id: "none", vendor: "a" } }, /^ide2.vendor: Invalid option/],
  ],
});

test("takes over a slot without the options of the disk that was there", () => {
  expect(change({ ide0: DISK }, { ide0: { file_id: "none" } }).params).toEqual({ ide0: "none,media=cdrom" });
});
