import { failParameters } from "../core/errors.js";
import { required } from "../schema/schema.js";
import { contentType, storageParams } from "../storage/params.js";
import { CHECKSUM_ALGORITHMS } from "./intake.js";

/** What uploads and downloads have in common. */
export const fileParams = {
  ...storageParams,
  content: required({ format: contentType, enum: ["iso", "vztmpl", "import"] }),
  filename: required({ maxLength: 255 }),
  checksum: { requires: "checksum-algorithm" },
  "checksum-algorithm": { enum: CHECKSUM_ALGORITHMS, requires: "checksum" },
} as const;

const extensions = {
  iso: [/.\.(iso|img)$/i, "wrong file extension"],
  vztmpl: [/.\.tar(\.(gz|xz|zst|bz2))?$/i, "wrong file extension"],
  import: [/.\.(ova|qcow2|raw|vmdk)$/, "invalid filename or wrong extension"],
} as const;

/** The name under which a file is stored. Refuses an extension that does not suit the content type. */
export function storedName(content: keyof typeof extensions, filename: string): string {
  const name = filename
    .replace(/\n$/, "")
    .replace(/^.*[/\\]/, "")
    .replace(/[^\w.-]/gu, "_");
  const [pattern, complaint] = extensions[content];
  return pattern.test(name) ? name : failParameters({ filename: complaint });
}
