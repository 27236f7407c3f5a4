import { isUnknown, types, unknown, type Config, type Diagnostics, type Path, type State } from "@terramox/attribute";
import type { ConfiguredContext, PrivateState } from "@terramox/framework";
import type { Volume } from "@terramox/pve-client";
import type { Connection } from "../connection/index.js";
import type { namedFileAttributes } from "./attributes.js";
import { DIGITS, parseChecksum } from "./checksum.js";
import { defaultFileName, fileNameProblem, isContentType, type ContentType } from "./names.js";
import { reporting } from "./problem.js";
import { StoredFile, stampOf } from "./stored-file.js";

// What `proxmox_download_file` and `proxmox_file` share. Their users choose the name, so the file under it may be
// someone else's: each remembers the stamp of the file that it wrote, and deletes no other.

type NamedConfig = Config<typeof namedFileAttributes>;
type Named = State<typeof namedFileAttributes>;
type Source = NamedConfig["node_name"];

/** The stamp of the file that the resource wrote, and of the one that the last refresh found. */
export const stamps = { written: types.string, found: types.string };

type Stamps = PrivateState<typeof stamps>;
type Context = ConfiguredContext<Connection> & { readonly prior: Named; readonly privateState: Stamps };

function fileNameOf({ file_name, content_type }: NamedConfig, source: Source): Source {
  if (file_name !== null) return file_name;
  return isUnknown(source) || !isContentType(content_type) ? unknown : defaultFileName(source, content_type);
}

export function validateNamedFile(config: NamedConfig, source: Source, diagnostics: Diagnostics): void {
  const { content_type, checksum, checksum_algorithm: algorithm } = config;
  const name = fileNameOf(config, source);
  const problem = !isUnknown(name) && isContentType(content_type) && fileNameProblem(name, content_type);
  if (problem)
    diagnostics.error("Unusable file name", problem, [config.file_name === null ? "content_type" : "file_name"]);

  if (isUnknown(checksum) || isUnknown(algorithm) || algorithm === null) return;
  const actual = parseChecksum(checksum)?.algorithm;
  if (checksum === null) {
    diagnostics.error("Missing checksum", "checksum_algorithm has no effect without checksum.", ["checksum_algorithm"]);
  } else if (actual !== undefined && actual !== algorithm && algorithm in DIGITS) {
    diagnostics.error("Unusable checksum", `It has the length of ${actual}, not of ${algorithm}.`, ["checksum"]);
  }
}

/** The file's name and ID, as far as they are known, and whether that is another place than before. */
export function planPlace(
  config: NamedConfig,
  source: Source,
  prior: Named | null,
  replace: readonly Path[],
): { place: { id: Source; file_name: Source }; replace: readonly Path[] } {
  const { datastore_id: storage, content_type: content } = config;
  const name = fileNameOf(config, source);
  const id = isUnknown(storage) || isUnknown(content) || isUnknown(name) ? unknown : `${storage}:${content}/${name}`;
  return {
    place: { id, file_name: name },
    replace: prior && prior.file_name !== name ? [...replace, ["file_name"]] : replace,
  };
}

export function updateMode(privateState: Stamps): "renew" | "restore" {
  return privateState.get("found") === privateState.get("written") ? "renew" : "restore";
}

/** Whether the last refresh found another file under the name. It warns if so. */
export function isDisplaced(prior: Named, privateState: Stamps, diagnostics: Diagnostics): boolean {
  if (updateMode(privateState) === "renew") return false;
  const detail =
    "This plan writes it again. If another resource manages a file of the same name, give each its own file_name.";
  diagnostics.warning(`${prior.id} on ${prior.node_name} was changed outside this resource`, detail);
  return true;
}

export function remember(privateState: Stamps, volume: Volume): void {
  privateState.set("written", stampOf(volume));
  privateState.set("found", stampOf(volume));
}

/** The file of a plan or a state, in which the name and the type are known and valid. */
export function fileOf(
  connection: Connection,
  values: Pick<Named, "node_name" | "datastore_id" | "content_type"> & { readonly file_name: Source },
): StoredFile {
  return new StoredFile(
    connection,
    values.node_name,
    values.datastore_id,
    values.content_type as ContentType,
    values.file_name as string,
  );
}

/** The file's present length, or undefined if it is gone. */
export async function refreshSize({ data, prior, privateState, signal }: Context): Promise<number | undefined> {
  const volume = await reporting(`Unable to read ${prior.id}`, signal, () => fileOf(data, prior).refresh(signal));
  if (volume) privateState.set("found", stampOf(volume));
  return volume?.sizeBytes;
}

export async function deleteNamedFile({ data, prior, privateState, diagnostics, signal }: Context): Promise<void> {
  const written = privateState.get("written");
  // Terraform withholds the private state when it replaces a tainted object. Then only the length is left to go by.
  const isOurs = (stamp: string): boolean =>
    written === undefined ? stamp.startsWith(`${prior.size}@`) : stamp === written;
  const outcome = await reporting(`Unable to delete ${prior.id}`, signal, () =>
    fileOf(data, prior).delete(isOurs, signal),
  );
  if (outcome !== "foreign") return;
  const detail =
    "The file under that name is no longer the one that this resource wrote. Delete it by hand if nothing uses it.";
  diagnostics.warning(`${prior.id} on ${prior.node_name} was left in place`, detail);
}
