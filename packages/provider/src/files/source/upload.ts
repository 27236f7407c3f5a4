import { FileProblem } from "../problem.js";
import type { StoredFile } from "../stored-file.js";
import { read, startsWith } from "./open-file.js";
import { createProgress } from "./progress.js";
import type { Staged, StageOptions } from "./stage.js";

// Proxmox checks a .qcow2 or .vmdk file against its name, but takes anything as .raw and imports it as garbage.
const IMAGE_MAGICS = { qcow2: "QFI\xfb", vmdk: "KDMV" };
const BUNDLES = { tar: { magic: "ustar", offset: 257 }, zip: { magic: "PK\x03\x04", offset: 0 } };

/** Proxmox checks what arrives against the staged checksum, so a source that changes meanwhile is never stored. */
export async function uploadStaged(
  staged: Staged,
  file: StoredFile,
  { signal, log }: Pick<StageOptions, "signal" | "log">,
): Promise<void> {
  if (staged.size === 0) throw new FileProblem("source", "The source is empty.");
  if (file.content === "import" && file.fileName.endsWith(".raw")) await checkIsRaw(staged);
  await file.upload({
    source: { size: staged.size, open: () => read(staged) },
    checksum: { algorithm: "sha256", value: staged.sha256 },
    onProgress: createProgress(log, `Uploading ${file.id}`, staged.size),
    signal,
  });
}

async function checkIsRaw(staged: Staged): Promise<void> {
  for (const [format, magic] of Object.entries(IMAGE_MAGICS)) {
    if (!(await startsWith(staged, magic))) continue;
    throw new FileProblem(
      "file_name",
      `The source is a ${format} image, so file_name must end in .${format}, not .raw.`,
    );
  }
  for (const [format, { magic, offset }] of Object.entries(BUNDLES)) {
    if (!(await startsWith(staged, magic, offset))) continue;
    const wayOut = "Extract the image from it, or choose a download of the image alone, such as .qcow2 or .raw.xz.";
    throw new FileProblem("source", `The source is a ${format} archive, not a raw disk image. ${wayOut}`);
  }
}
