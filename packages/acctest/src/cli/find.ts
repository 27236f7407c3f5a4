import { resolve } from "node:path";
import { inspectCli, isAtLeast, type Cli, type CliKind } from "./cli.js";
import { findConda, installProgram, programPath } from "./conda.js";
import { downloadRelease, releaseUrl } from "./release.js";
import { findOnPath, type ToolOptions } from "./tools.js";

/** What is fetched when the machine has no suitable CLI. */
const FETCHED = {
  terraform: { name: "terraform", version: "1.15.5" },
  tofu: { name: "opentofu", version: "1.11.5" },
};

export interface FindCliOptions extends ToolOptions {
  /** By default either will do, and Terraform is preferred. */
  readonly kind?: CliKind;
  /** An older CLI on PATH is passed over. An older one in `TERRAMOX_TF` is an error. */
  readonly minVersion?: string;
  /** The folder that holds a version's zip and SHA256SUMS files, for a mirror of the maker's releases. */
  readonly releaseUrl?: (kind: CliKind, version: string) => string;
}

const inspected = new Map<string, Cli>();

async function inspectOnce(path: string): Promise<Cli> {
  const cli = inspected.get(path) ?? (await inspectCli(path));
  inspected.set(path, cli);
  return cli;
}

/**
 * Finds a CLI: the one named by `TERRAMOX_TF` (unless it is of the other kind), then on PATH, then from conda-forge if
 * micromamba, mamba or conda is there, else the maker's release. Throws if there is none.
 */
export async function findCli(options: FindCliOptions = {}): Promise<Cli> {
  const { kind, minVersion = "0" } = options;
  const isKind = (cli: Cli): boolean => kind === undefined || cli.kind === kind;

  const named = process.env.TERRAMOX_TF;
  if (named) {
    const cli = await inspectOnce(/[\\/]/.test(named) ? resolve(named) : (findOnPath(named) ?? named)).catch(
      (cause: Error) => Promise.reject(new Error(`TERRAMOX_TF is not usable. ${cause.message}`, { cause })),
    );
    if (isKind(cli) && isAtLeast(cli.version, minVersion)) return cli;
    if (isKind(cli)) throw new Error(`TERRAMOX_TF is ${cli.kind} ${cli.version}, but ${minVersion} is needed.`);
  }

  for (const name of kind === undefined ? ["terraform", "tofu"] : [kind]) {
    const path = findOnPath(name);
    // A version manager's shim with no version selected fails here, and is no reason to give up.
    const cli = path === undefined ? undefined : await inspectOnce(path).catch(() => undefined);
    if (cli !== undefined && isKind(cli) && isAtLeast(cli.version, minVersion)) return cli;
  }

  return inspectOnce(await fetchCli(kind ?? "terraform", minVersion, options));
}

function fetchCli(kind: CliKind, minVersion: string, options: FindCliOptions): Promise<string> {
  const { name, version } = FETCHED[kind];
  if (!isAtLeast(version, minVersion)) {
    throw new Error(`Found no ${kind} ${minVersion} or later. Install one, or name it in TERRAMOX_TF.`);
  }
  const program = { directory: options.directory, version };
  if (findConda() !== undefined) return installProgram(name, program);
  return downloadRelease(kind, version, (options.releaseUrl ?? releaseUrl)(kind, version), programPath(name, program));
}
