import { isUnknown, string, unknown, validators, type Config, type Diagnostics, type State } from "@terramox/attribute";
import type { CreateContext } from "@terramox/framework";
import { isPveError, type DownloadOptions, type Volume } from "@terramox/pve-client";
import { provider, type Connection } from "../connection/index.js";
import { namedFileAttributes } from "./attributes.js";
import { parseChecksum } from "./checksum.js";
import {
  deleteNamedFile,
  fileOf,
  isDisplaced,
  planPlace,
  refreshSize,
  remember,
  stamps,
  updateMode,
  validateNamedFile,
} from "./named-file.js";
import { packingOf } from "./names.js";
import { reporting } from "./problem.js";
import type { WriteOptions } from "./stored-file.js";

const schema = {
  ...namedFileAttributes,
  url: string({
    required: true,
    validators: [
      validators.rule("must be an http or https URL", (url) => /^https?:\/\//.test(url) && URL.canParse(url)),
    ],
    description: "What the node fetches. A change fetches the file again, unless `checksum` is set and stays the same.",
  }),
  decompression_algorithm: string({
    optional: true,
    validators: [validators.oneOf("gz", "zst", "bz2", "lzo", "xz")],
    description:
      "How the download is packed. Defaults to what the URL ends in. Proxmox unpacks only `iso` content, and never `xz`: " +
      "use `proxmox_file` for those.",
  }),
};

type Schema = typeof schema;

export const downloadFile = provider.resource({
  description:
    "Has a node fetch an ISO, a disk image or a container template from a URL. It needs `Datastore.AllocateTemplate` and " +
    "`Datastore.Audit` on the storage and `Sys.AccessNetwork` on the node, and `Datastore.Allocate` to delete the file. " +
    "Proxmox cannot download over a file, so the old one is deleted before a new one of the same name is fetched.",
  schema,
  privateState: stamps,

  validate({ config, diagnostics }) {
    if (checkPacking(config, diagnostics)) validateNamedFile(config, config.url, diagnostics);
  },

  plan(context) {
    if (context.action === "delete") return undefined;
    const { config, prior, plan, privateState, diagnostics } = context;
    const { place, replace } = planPlace(config, config.url, prior, context.replace);
    const isKept =
      prior && replace.length === 0 && !isDisplaced(prior, privateState, diagnostics) && isSameDownload(config, prior);
    return { plan: { ...plan, ...place, size: isKept ? prior.size : unknown }, replace };
  },

  create: (context) => download(context, context.plan.overwrite_unmanaged ? "take-over" : "refuse"),

  update(context) {
    const { plan, prior } = context;
    if (isUnknown(plan.size)) return download(context, updateMode(context.privateState));
    return { ...plan, id: prior.id, file_name: prior.file_name, size: plan.size };
  },

  async read(context) {
    const size = await refreshSize(context);
    return size === undefined ? null : { ...context.prior, size };
  },

  delete: deleteNamedFile,
});

function compressionOf(
  values: Pick<Config<Schema>, "url" | "content_type" | "decompression_algorithm">,
): string | undefined {
  const { url, content_type, decompression_algorithm: stated } = values;
  if (stated !== null) return isUnknown(stated) ? undefined : stated;
  // A container template is stored packed.
  return isUnknown(url) || isUnknown(content_type) || content_type === "vztmpl" ? undefined : packingOf(url);
}

function checkPacking(config: Config<Schema>, diagnostics: Diagnostics): boolean {
  const compression = compressionOf(config);
  const isUnpackable = compression !== "xz" && (config.content_type === "iso" || isUnknown(config.content_type));
  if (compression === undefined || isUnpackable) return true;
  const detail =
    `Proxmox unpacks only "iso" content, and never xz; and it cannot import a disk from "iso" content. ` +
    "Use a proxmox_file with this URL as its source: it unpacks the file on the way.";
  diagnostics.error("Proxmox cannot unpack this download", detail, [
    config.decompression_algorithm ? "decompression_algorithm" : "url",
  ]);
  return false;
}

/** A checksum that stays vouches for the contents, wherever they now come from. */
function isSameDownload(config: Config<Schema>, prior: State<Schema>): boolean {
  const { checksum, url } = config;
  if (isUnknown(checksum) || isUnknown(url) || isUnknown(config.decompression_algorithm)) return false;
  if (compressionOf(config) !== compressionOf(prior)) return false;
  return checksum === null ? url === prior.url : checksum.toLowerCase() === prior.checksum?.toLowerCase();
}

async function download(
  context: CreateContext<Connection, Schema, typeof stamps>,
  mode: WriteOptions["mode"],
): Promise<State<Schema>> {
  const { plan, privateState, signal, log } = context;
  const file = fileOf(context.data, plan);
  const options: DownloadOptions = {
    url: plan.url,
    content: file.content,
    fileName: file.fileName,
    checksum: parseChecksum(plan.checksum),
    compression: compressionOf(plan) as DownloadOptions["compression"],
    verifyCertificates: plan.verify ?? undefined,
    onLog: (line) => log.info(`${file.id}: ${line}`),
    signal,
  };

  /** Asked to download over a file, Proxmox checks that file against the checksum, and fetches nothing. */
  async function matchesChecksum(): Promise<boolean> {
    if (mode !== "renew" || !options.checksum || options.compression) return false;
    try {
      await file.storage.download(options);
      return true;
    } catch (error) {
      if (isPveError(error, "task_failed")) return false;
      throw error;
    }
  }

  async function put(existing: Volume | undefined): Promise<void> {
    if (existing && (await matchesChecksum())) return;
    if (existing) await file.storage.deleteVolume(file.id, { signal });
    await file.storage.download(options);
  }

  function keep(volume: Volume): void {
    remember(privateState, volume);
    context.save({ ...plan, size: volume.sizeBytes });
  }

  const volume = await reporting(`Unable to download ${file.id}`, signal, () =>
    file.write({ mode, signal, put, keep }),
  );
  return { ...plan, id: file.id, file_name: file.fileName, size: volume.sizeBytes };
}
