import {
  isUnknown,
  types,
  unknown,
  type Config,
  type Diagnostics,
  type Path,
  type State,
  type Unknown,
} from "@terramox/attribute";
import type { ConfiguredContext, PrivateState } from "@terramox/framework";
import { WebUrl } from "@terramox/pve-client/web";
import { directoryOf } from "../connection/directory.js";
import type { Connection } from "../connection/index.js";
import { stampOf, type Approval } from "../safety/files.js";
import { HOW_TO_ENCODE, type Source } from "./address.js";
import type { namedFileAttributes } from "./attributes.js";
import { DIGITS, parseChecksum } from "./checksum.js";
import { defaultFileName, fileNameProblem, isContentType } from "./names.js";
import { reporting } from "./problem.js";
import { StoredFile } from "./storage/stored-file.js";
import { removeFile, type Stored } from "./storage/write.js";

// What `proxmox_download_file` and `proxmox_file` share. Their users choose the name, so the file under it may be
// someone else's: each remembers the stamp of the file that it wrote, and deletes no other.

type NamedConfig = Config<typeof namedFileAttributes>;
type NamedState = State<typeof namedFileAttributes>;

export const stamps = {
  /** The stamp of the file that the resource wrote or imported. */
  written: types.string,
  /** The stamp of the file that the last refresh found. */
  found: types.string,
  /** Set if the resource uses a file that someone else wrote, because it has the right checksum. */
  borrowed: types.bool,
};

type Stamps = PrivateState<typeof stamps>;
type Context = ConfiguredContext<Connection> & { readonly prior: NamedState; readonly privateState: Stamps };

interface Planning {
  readonly config: NamedConfig;
  readonly prior: NamedState | null;
  readonly replace: readonly Path[];
  readonly data: Connection | undefined;
}

/** `source` is undefined while it is unknown. */
function fileNameOf({ file_name, content_type }: NamedConfig, source: Source | undefined): string | Unknown {
  return file_name ?? (source && isContentType(content_type) ? defaultFileName(source, content_type) : unknown);
}

export function validateNamedFile(config: NamedConfig, source: Source | undefined, diagnostics: Diagnostics): void {
  const { content_type, checksum, checksum_algorithm: algorithm } = config;
  const name = fileNameOf(config, source);
  const problem = !isUnknown(name) && isContentType(content_type) && fileNameProblem(name, content_type);
  if (problem && config.file_name !== null) diagnostics.error("Unusable file name", problem, ["file_name"]);
  else if (problem) {
    // What stands in the place of the name may be a part of a password or of a query.
    const mayBeSecret = source instanceof WebUrl ? source.isAmbiguous : source?.toString() !== source?.path;
    const detail = mayBeSecret ? `The source gives no usable name: set file_name. ${HOW_TO_ENCODE}` : problem;
    diagnostics.error("Unusable file name", detail, ["content_type"]);
  }

  if (isUnknown(checksum) || isUnknown(algorithm) || algorithm === null) return;
  const actual = parseChecksum(checksum)?.algorithm;
  if (checksum === null) {
    diagnostics.error("Missing checksum", "checksum_algorithm has no effect without checksum.", ["checksum_algorithm"]);
  } else if (actual !== undefined && actual !== algorithm && algorithm in DIGITS) {
    diagnostics.error("Unusable checksum", `It has the length of ${actual}, not of ${algorithm}.`, ["checksum"]);
  }
}

/** The file's name and ID, as far as they are known. Another name than before replaces the resource. */
export function planPlace(
  { config, prior, replace, data }: Planning,
  source: Source | undefined,
): { place: { id: string | Unknown; file_name: string | Unknown }; replace: readonly Path[] } {
  const { datastore_id: storage, content_type: content } = config;
  const name = fileNameOf(config, source);
  const id = isUnknown(storage) || isUnknown(content) || isUnknown(name) ? unknown : `${storage}:${content}/${name}`;
  // So that the plan of a guest that names the file does not warn of its absence.
  if (data) directoryOf(data.client).planned.add("file", id);
  return {
    place: { id, file_name: name },
    replace: prior && prior.file_name !== name ? [...replace, ["file_name"]] : replace,
  };
}

/** A replacement deletes the old file first. This reports a source that may not give a new one. */
export function reportDeadSource(
  diagnostics: Diagnostics,
  severity: "error" | "warning",
  attribute: string,
  problem: string,
): void {
  const wayOut =
    severity === "error"
      ? "If this same apply is to provide the source, apply that part first with -target."
      : "With create_before_destroy it is deleted last.";
  const detail = `${problem}\n\nThe old file is deleted before the new one is fetched. ${wayOut}`;
  diagnostics[severity]("The file's replacement may not be available", detail, [attribute]);
}

/** Whether the last refresh found another file under the name. */
export function wasOverwritten(privateState: Stamps): boolean {
  return privateState.get("found") !== privateState.get("written");
}

/** Whether the stored file may stay, if its source is the same. It warns of one that someone else has overwritten. */
export function isIntact(prior: NamedState, privateState: Stamps, diagnostics: Diagnostics): boolean {
  if (!wasOverwritten(privateState)) return true;
  const detail =
    "This plan writes it again. If another resource manages a file of the same name, give each its own file_name.";
  diagnostics.warning(`${prior.id} on ${prior.node_name} was changed outside this resource`, detail);
  return false;
}

export function createApproval({ overwrite_unmanaged }: Pick<NamedState, "overwrite_unmanaged">): Approval {
  return { action: "create", overwriteUnmanaged: overwrite_unmanaged ?? false };
}

export function updateApproval(privateState: Stamps): Approval {
  return { action: "update", stamp: privateState.get("found"), isOurs: !wasOverwritten(privateState) };
}

export function recordStamps(privateState: Stamps, { isOurs }: Approval, { volume, wasKept }: Stored): void {
  if (!wasKept) privateState.set("borrowed", undefined);
  else if (!isOurs) privateState.set("borrowed", true);
  privateState.set("written", stampOf(volume));
  privateState.set("found", stampOf(volume));
}

/** The file of a plan that is being applied, or of a state. */
export function fileOf(
  { client }: Connection,
  values: Pick<NamedState, "node_name" | "datastore_id" | "content_type"> & { readonly file_name: string | Unknown },
): StoredFile {
  const { content_type, file_name } = values;
  if (!isContentType(content_type) || isUnknown(file_name)) throw new Error("The file's place is not known.");
  return new StoredFile(client, { ...values, content_type, file_name });
}

/**
 * The length of our file, or undefined if there is no file. One that was imported or moved is ours from here on. The
 * length of someone else's stays out of the state, since that is all that a tainted object's destroy goes by.
 */
export function refreshSize({ data, prior, privateState, signal }: Context): Promise<number | undefined> {
  return reporting(`Unable to read ${prior.id}`, signal, async () => {
    const file = fileOf(data, prior);
    const volume = await file.refresh(signal);
    if (volume === undefined) return undefined;
    const written = privateState.get("written");
    // Once another file has been seen, a later change of mode does not make it ours.
    const isOurs =
      written === undefined || (!wasOverwritten(privateState) && (await file.isSameFile(written, volume, signal)));
    if (isOurs) privateState.set("written", stampOf(volume));
    privateState.set("found", stampOf(volume));
    return isOurs ? volume.sizeBytes : prior.size;
  });
}

export async function deleteNamedFile({ data, prior, privateState, diagnostics, signal }: Context): Promise<void> {
  // Terraform withholds the private state when it replaces a tainted object. Then only the length is left to go by.
  const stamp = privateState.get("written") ?? String(prior.size);
  const isOurs = !privateState.get("borrowed") && !wasOverwritten(privateState);
  if ((await removeFile(fileOf(data, prior), isOurs ? { stamp } : "none", signal)) !== "foreign") return;
  const detail = "This resource did not write the file that has that name. Delete it by hand if nothing uses it.";
  diagnostics.warning(`${prior.id} on ${prior.node_name} was left in place`, detail);
}
