import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hostPlatform } from "../command/platform.js";
import { runProgram } from "./program.js";

/**
 * The CLI hashes the executable for every command, and 1.5.0 is 52 MB larger. Releases before 1.4.4 are smaller, but
 * trust compromised certificate authorities and have known faults in TLS and HTTP.
 */
export const BUN_VERSION = "1.4.5";

/** Bun's names for each platform: in its npm packages, and as a compile target. */
const BUN_PLATFORMS = {
  linux_amd64: { npm: "linux-x64", target: "linux-x64" },
  linux_arm64: { npm: "linux-aarch64", target: "linux-arm64" },
  darwin_amd64: { npm: "darwin-x64", target: "darwin-x64" },
  darwin_arm64: { npm: "darwin-aarch64", target: "darwin-arm64" },
  windows_amd64: { npm: "windows-x64", target: "windows-x64" },
};

export type Platform = keyof typeof BUN_PLATFORMS;

export const PLATFORMS = Object.keys(BUN_PLATFORMS) as readonly Platform[];

export function parsePlatform(name: string): Platform {
  const platform = PLATFORMS.find((known) => known === name);
  if (platform === undefined) throw new Error(`Unknown platform "${name}". Choose from ${PLATFORMS.join(", ")}.`);
  return platform;
}

/** Compiles a CommonJS script into an executable for `platform`, with runtimes that are kept under `tools`. */
export async function compileWithBun(
  script: string,
  outfile: string,
  platform: Platform,
  tools: string,
): Promise<void> {
  const host = parsePlatform(hostPlatform());
  const args = [
    ...["build", script, "--compile", "--bytecode", "--minify", "--sourcemap", `--outfile=${outfile}`],
    // Most launches end too soon for the JIT to repay its work, and long ones are no slower for its late start.
    "--compile-jit-policy=100",
    // Otherwise the executable would read .env, and run bunfig.toml's preloads, from each Terraform configuration.
    ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
  ];
  if (platform !== host) {
    const runtime = await fetchBun(platform, tools);
    args.push(`--target=bun-${BUN_PLATFORMS[platform].target}`, `--compile-executable-path=${runtime}`);
  }
  await runProgram(`compile for ${platform}`, await fetchBun(host, tools), args, dirname(script));
}

async function fetchBun(platform: Platform, tools: string): Promise<string> {
  const file = platform.startsWith("windows") ? "bun.exe" : "bun";
  const path = join(tools, `bun-${BUN_VERSION}-${platform}`, file);
  if (existsSync(path)) return path;

  const name = `@oven/bun-${BUN_PLATFORMS[platform].npm}`;
  await mkdir(dirname(path), { recursive: true });
  const scratch = await mkdtemp(join(dirname(path), ".fetch-"));
  try {
    await writeFile(join(scratch, "package.json"), "{}");
    // Without --force, npm refuses a package that is meant for another platform.
    const flags = ["--prefix=.", "--force", "--ignore-scripts", "--no-audit", "--no-fund"];
    await runProgram(`install ${name}`, "npm", ["install", ...flags, `${name}@${BUN_VERSION}`], scratch);
    await rename(join(scratch, "node_modules", name, "bin", file), path);
    return path;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
