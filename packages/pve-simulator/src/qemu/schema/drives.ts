import { volumeId } from "../../schema/formats.js";
import { flag, integer, type Schema, type Schemas } from "../../schema/schema.js";
import { diskSize, driveFile, urlEncoded, volumeOrPath } from "./formats.js";

const volume: Schemas = {
  file: { defaultKey: true, required: true, format: driveFile },
  volume: { alias: "file" },
  format: { enum: ["raw", "qcow", "qed", "qcow2", "vmdk", "cloop"] },
  size: { format: diskSize },
  "import-from": { format: volumeOrPath },
};

const seconds: Schema = { type: "integer", minimum: 1 };

function limits(direction: "" | "_rd" | "_wr"): Schemas {
  const olderNames = {
    [`bps${direction}_length`]: { alias: `bps${direction}_max_length` },
    [`iops${direction}_length`]: { alias: `iops${direction}_max_length` },
  };
  return {
    [`bps${direction}`]: integer,
    [`bps${direction}_max_length`]: seconds,
    [`mbps${direction}`]: { type: "number" },
    [`mbps${direction}_max`]: { type: "number" },
    [`iops${direction}`]: integer,
    [`iops${direction}_max`]: integer,
    [`iops${direction}_max_length`]: seconds,
    ...(direction === "" ? {} : olderNames),
  };
}

const anyBus: Schemas = {
  ...volume,
  ...limits(""),
  ...limits("_rd"),
  ...limits("_wr"),
  aio: { enum: ["native", "threads", "io_uring"] },
  backup: flag,
  cache: { enum: ["none", "writethrough", "writeback", "unsafe", "directsync"] },
  detect_zeroes: flag,
  discard: { enum: ["ignore", "on"] },
  media: { enum: ["cdrom", "disk"] },
  replicate: flag,
  rerror: { enum: ["ignore", "report", "stop"] },
  serial: { format: urlEncoded, maxLength: 60 },
  shared: flag,
  snapshot: flag,
  werror: { enum: ["enospc", "ignore", "report", "stop"] },
};

const sata: Schemas = { ...anyBus, ssd: flag, wwn: { pattern: /^0x[0-9a-fA-F]{16}$/ } };
const ide: Schemas = { ...sata, model: { format: urlEncoded, maxLength: 120 } };
const { "import-from": _notImportable, ...cdrom } = ide;

/** The keys of a drive line, by family. */
export const driveTables = {
  ide,
  cdrom,
  sata,
  virtio: { ...anyBus, iothread: flag, ro: flag },
  scsi: {
    ...sata,
    iothread: flag,
    ro: flag,
    scsiblock: flag,
    queues: { type: "integer", minimum: 2 },
    product: { pattern: /^[\w\s-]{0,16}$/ },
    vendor: { pattern: /^[\w\s-]{0,8}$/ },
  },
  efidisk: {
    ...volume,
    efitype: { enum: ["2m", "4m"] },
    "ms-cert": { enum: ["2011", "2023", "2023w", "2023k"] },
    "pre-enrolled-keys": flag,
  },
  tpmstate: { ...volume, format: { enum: ["raw", "qcow2", "vmdk"] }, version: { enum: ["v1.2", "v2.0"] } },
  unused: { file: { defaultKey: true, required: true, format: volumeId }, volume: { alias: "file" } },
} satisfies Record<string, Schemas>;
