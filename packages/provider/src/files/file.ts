import { isUnknown, string, types, unknown, validators, type State } from "@terramox/attribute";
import type { CreateContext, PlanContext } from "@terramox/framework";
import type { Volume } from "@terramox/pve-client";
import { parseSize } from "@terramox/pve-client/config";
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
import { describeSource, isUrl } from "./names.js";
import { FileProblem, reporting } from "./problem.js";
import type { Staged } from "./source/index.js";
import { stampOf, type WriteOptions } from "./stored-file.js";

const DEFAULT_MAX_SIZE = "64G";

const schema = {
  ...namedFileAttributes,
  source: string({
    required: true,
    validators: [validators.rule("must be a path, or an http or https URL", isSource)],
    description:
      "A local path or a URL, read where Terraform runs. An archive (gz, xz, zst, bz2) is unpacked, except for `vztmpl`. " +
      "Each plan checks it for changes: a URL by a HEAD request, unless `checksum` is set. A redirect from https to " +
      "http needs `checksum`.",
  }),
  max_size: string({
    optional: true,
    validators: [validators.rule("must be a size with a unit, such as 100G", (text) => parseLimit(text) > 0)],
    description: `The most that a download or an archive may expand to in the temporary folder. Defaults to \`"${DEFAULT_MAX_SIZE}"\`.`,
  }),
  sha256: string({
    computed: true,
    nonNull: true,
    description: "The SHA-256 checksum of the uploaded, unpacked bytes.",
  }),
};

const privateState = { ...stamps, source: types.object({ version: types.string, sha256: types.string }) };

type Schema = typeof schema;
type Private = typeof privateState;

export const file = provider.resource({
  description:
    "Uploads an ISO, a disk image or a container template through the API, and again when its contents change. It needs " +
    "`Datastore.AllocateTemplate` and `Datastore.Audit` on the storage, and `Datastore.Allocate` to delete the file. " +
    "Downloads and unpacked archives pass through the temporary folder, and Proxmox stages each upload in its `/var/tmp`.",
  schema,
  privateState,

  validate: ({ config, diagnostics }) => validateNamedFile(config, config.source, diagnostics),

  async plan(context) {
    if (context.action === "delete") return undefined;
    const { config, prior, plan } = context;
    const { place, replace } = planPlace(config, config.source, prior, context.replace);
    const isKept = prior && replace.length === 0 && !isDisplaced(prior, context.privateState, context.diagnostics);
    const { size, sha256 } =
      isKept && (await isSameSource(context, prior)) ? prior : { size: unknown, sha256: unknown };
    return { plan: { ...plan, ...place, size, sha256 }, replace };
  },

  create: (context) => upload(context, context.plan.overwrite_unmanaged ? "take-over" : "refuse"),

  update(context) {
    const { plan, prior } = context;
    if (isUnknown(plan.sha256)) return upload(context, updateMode(context.privateState), prior.sha256);
    return { ...plan, id: prior.id, file_name: prior.file_name, size: prior.size, sha256: prior.sha256 };
  },

  async read(context) {
    const size = await refreshSize(context);
    return size === undefined ? null : { ...context.prior, size };
  },

  delete: deleteNamedFile,
});

function isSource(source: string): boolean {
  return isUrl(source) ? URL.canParse(source) : source !== "" && !/^[a-z][a-z0-9+.-]+:\/\//i.test(source);
}

/** 0 for what is no size. A bare number is none: nobody means bytes by it. */
function parseLimit(text: string): number {
  const [, amount, unit] = /^([\d.]+) ?([KMGT])(?:I?B)?$/.exec(text.toUpperCase()) ?? [];
  return parseSize(`${amount}${unit}`) ?? 0;
}

/** A source that cannot be read counts as unchanged: the stored file is still good, and other work must go on. */
async function isSameSource(context: PlanContext<Connection, Schema, Private>, prior: State<Schema>): Promise<boolean> {
  const { config, signal, diagnostics } = context;
  const record = context.privateState.get("source");
  if (!config || !record || isUnknown(config.source) || isUnknown(config.checksum) || isUnknown(config.verify))
    return false;
  const { source, checksum } = config;
  if (checksum !== null && checksum.toLowerCase() !== prior.checksum?.toLowerCase()) return false;
  if (checksum !== null && isUrl(source)) return true;
  if (source !== prior.source) return false;
  try {
    const { hasChanged } = await import("./source/index.js");
    return !(await hasChanged(source, record, { verify: config.verify ?? true, signal }));
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    const detail = `${error.message} The stored file stays as it is.${isUrl(source) ? " Set checksum to do without this check." : ""}`;
    diagnostics.warning(`Unable to check ${describeSource(source)} for changes`, detail, ["source"]);
    return true;
  }
}

async function upload(
  context: CreateContext<Connection, Schema, Private>,
  mode: WriteOptions["mode"],
  storedSha256?: string,
): Promise<State<Schema>> {
  const { plan, signal } = context;
  const { stage, uploadStaged } = await import("./source/index.js");
  const file = fileOf(context.data, plan);
  const log = (line: string): void => context.log.info(line);
  let staged: Staged | undefined;

  async function put(existing: Volume | undefined): Promise<void> {
    staged ??= await stage(plan.source, {
      checksum: parseChecksum(plan.checksum),
      mayUnpack: file.content !== "vztmpl",
      maxBytes: parseLimit(plan.max_size ?? DEFAULT_MAX_SIZE),
      verify: plan.verify ?? true,
      signal,
      log,
    });
    const isStored =
      existing && stampOf(existing) === context.privateState.get("written") && staged.sha256 === storedSha256;
    if (!isStored) await uploadStaged(staged, file, { signal, log });
  }

  function keep(volume: Volume): void {
    remember(context.privateState, volume);
    context.privateState.set("source", staged?.source);
    context.save({ ...plan, size: volume.sizeBytes, sha256: staged?.sha256 });
  }

  try {
    const volume = await reporting(`Unable to upload ${file.id}`, signal, () =>
      file.write({ mode, signal, put, keep }),
    );
    return { ...plan, id: file.id, file_name: file.fileName, size: volume.sizeBytes, sha256: staged?.sha256 ?? "" };
  } finally {
    await staged?.handle.close();
  }
}
