import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { EXE, findOnPath, keepTool, toolsDirectory, type ToolOptions } from "./tools.js";

export interface ProgramOptions extends ToolOptions {
  /** An exact version. By default, the newest at the time of the first call. */
  readonly version?: string;
}

export function findConda(): string | undefined {
  return ["micromamba", "mamba", "conda"].map(findOnPath).find((path) => path !== undefined);
}

/** Where `installProgram` keeps a package's executable. */
export function programPath(name: string, options: ProgramOptions): string {
  const program = name === "opentofu" ? "tofu" : name;
  return join(toolsDirectory(options), `${name}-${options.version ?? "newest"}`, program + EXE);
}

/**
 * Gives the path of a conda-forge package's executable, installing it on first use with micromamba, mamba or conda.
 * Only that one file is kept, which suits Go programs: CLIs and `terraform-provider-*` packages.
 */
export function installProgram(name: string, options: ProgramOptions = {}): Promise<string> {
  const spec = options.version === undefined ? name : `${name}==${options.version}`;
  return keepTool(programPath(name, options), async (scratch) => {
    const conda = findConda();
    if (conda === undefined) throw new Error(`${spec} comes from conda-forge, which needs micromamba, mamba or conda.`);
    const prefix = join(scratch, "prefix");
    const args = ["create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"];
    await promisify(execFile)(conda, [...args, "--prefix", prefix, spec]).catch((cause: Error) => {
      throw new Error(`Could not install ${spec} from conda-forge. ${cause.message}`, { cause });
    });
    return findInPrefix(prefix, name === "opentofu" ? "tofu" : name);
  });
}

/**
 * As `installProgram`, for tests that may be skipped: if the program cannot be had, names it on stderr and gives
 * `undefined`. Where the variable `CI` is set it throws instead, so that CI never skips.
 */
export async function installProgramIfPossible(name: string, options?: ProgramOptions): Promise<string | undefined> {
  try {
    return await installProgram(name, options);
  } catch (error) {
    if (process.env.CI) throw error;
    process.stderr.write(`Skipping the tests that need ${name}: ${(error as Error).message}\n`);
    return undefined;
  }
}

async function findInPrefix(prefix: string, program: string): Promise<string> {
  const entries = await readdir(prefix, { recursive: true, withFileTypes: true });
  const found = entries.find(
    (entry) => entry.isFile() && (entry.name === program + EXE || entry.name.startsWith(`${program}_v`)),
  );
  if (found === undefined) throw new Error(`The conda-forge package holds no executable called ${program}.`);
  return join(found.parentPath, found.name);
}
