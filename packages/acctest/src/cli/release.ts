import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { CliKind } from "./cli.js";
import { EXE, keepTool } from "./tools.js";

/** The folder in which each maker publishes a version's archives and checksums. */
export function releaseUrl(kind: CliKind, version: string): string {
  return kind === "terraform"
    ? `https://releases.hashicorp.com/terraform/${version}`
    : `https://github.com/opentofu/opentofu/releases/download/v${version}`;
}

export function archiveName(kind: CliKind, version: string): string {
  const goNames: Partial<Record<string, string>> = { win32: "windows", x64: "amd64", ia32: "386" };
  const [os, arch] = [process.platform, process.arch].map((name) => goNames[name] ?? name);
  return `${kind}_${version}_${os}_${arch}.zip`;
}

/** Downloads a CLI to `target`. Nothing is kept unless the archive matches its published SHA-256. */
export function downloadRelease(kind: CliKind, version: string, folderUrl: string, target: string): Promise<string> {
  return keepTool(target, async (scratch) => {
    const name = archiveName(kind, version);
    const sums = (await download(`${folderUrl}/${kind}_${version}_SHA256SUMS`)).toString("utf8");
    const published = sums
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .find(([, file]) => file === name)?.[0];
    if (published === undefined) throw new Error(`The published checksums do not list ${name}.`);

    const archive = await download(`${folderUrl}/${name}`);
    const actual = createHash("sha256").update(archive).digest("hex");
    if (actual !== published) throw new Error(`${name} has the SHA-256 ${actual}, but ${published} was published.`);

    const { unzipSync } = await import("fflate");
    const program = unzipSync(archive, { filter: (file) => file.name === kind + EXE })[kind + EXE];
    if (program === undefined) throw new Error(`${name} holds no ${kind} executable.`);
    const path = join(scratch, kind);
    await writeFile(path, program);
    return path;
  });
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url).catch((cause: unknown) => {
    throw new Error(`Could not download ${url}. Install the CLI yourself, or name it in TERRAMOX_TF.`, { cause });
  });
  if (!response.ok) throw new Error(`Could not download ${url}: HTTP ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}
