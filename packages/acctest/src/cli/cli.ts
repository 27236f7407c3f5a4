import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { promisify } from "node:util";

export type CliKind = "terraform" | "tofu";

/** The first release of each CLI with a feature. A kind that is left out does not have it. */
const FEATURES = {
  importBlocks: { terraform: "1.5", tofu: "1.6" },
  schemaOptional: { terraform: "1.6", tofu: "1.6" },
  refinedUnknowns: { terraform: "1.6", tofu: "1.6" },
  functions: { terraform: "1.8", tofu: "1.7" },
  moveState: { terraform: "1.8", tofu: "1.10" },
  ephemeral: { terraform: "1.10", tofu: "1.11" },
  writeOnly: { terraform: "1.11", tofu: "1.11" },
  identity: { terraform: "1.12", tofu: "1.12" },
  query: { terraform: "1.14" },
  actions: { terraform: "1.14" },
  deprecationMessages: { terraform: "1.15", tofu: "1.12" },
} satisfies Record<string, Partial<Record<CliKind, string>>>;

export type Feature = keyof typeof FEATURES;

/** A `terraform` or `tofu` executable. */
export interface Cli {
  readonly path: string;
  readonly kind: CliKind;
  readonly version: string;
  /** The CLI's own name for this machine, such as `linux_amd64`. */
  readonly platform: string;
  readonly supports: (feature: Feature) => boolean;
}

/** Compares the numeric parts only, so a pre-release counts as its release. */
export function isAtLeast(version: string, minimum: string): boolean {
  const parts = version.split(".").map((part) => parseInt(part, 10));
  for (const [index, wanted] of minimum.split(".").map(Number).entries()) {
    const found = parts[index] ?? 0;
    if (found !== wanted) return found > wanted;
  }
  return true;
}

/** Asks an executable what it is. Throws if it does not run, or is neither Terraform nor OpenTofu. */
export async function inspectCli(path: string): Promise<Cli> {
  // Version managers put shims on PATH that need the user's environment.
  const env = { ...process.env, CHECKPOINT_DISABLE: "1", TF_CLI_CONFIG_FILE: devNull, TF_CLI_ARGS: "" };
  const { stdout } = await promisify(execFile)(path, ["version"], { env }).catch((cause: Error) => {
    throw new Error(`Could not run "${path} version": ${cause.message}`, { cause });
  });
  const [, product, version, platform] = /^(Terraform|OpenTofu) v(\S+)\s+on (\w+)/m.exec(stdout) ?? [];
  if (version === undefined || platform === undefined) throw new Error(`${path} is neither Terraform nor OpenTofu.`);
  const kind = product === "Terraform" ? "terraform" : "tofu";
  const supports = (feature: Feature): boolean => {
    const since: Partial<Record<CliKind, string>> = FEATURES[feature];
    return since[kind] !== undefined && isAtLeast(version, since[kind]);
  };
  return { path, kind, version, platform, supports };
}
