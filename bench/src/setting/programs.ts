import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { installProgram } from "@terramox/acctest";
import { unzipSync } from "fflate";

/** The provider as the executable that needs no Node, and as the npm package's script. */
export const BUILDS = ["binary", "npm"] as const;

export const CONTESTANTS = ["Go", ...BUILDS] as const;

export type Programs = Readonly<Record<(typeof CONTESTANTS)[number], string>>;

export const ADDRESS = "terraform.local/terramox/proxmox";

const PROVIDER = join(import.meta.dirname, "../../../packages/provider");
const COMMAND = "terraform-provider-proxmox";

/** Finds the provider's two builds, unless their paths are given, and installs the Go provider. */
export async function findPrograms(scratch: string, given: { binary?: string; script?: string }): Promise<Programs> {
  return {
    binary: existing(given.binary ?? (await unpackBinary(scratch))),
    npm: existing(given.script ?? join(PROVIDER, "dist", `${COMMAND}.cjs`)),
    Go: await installProgram("terraform-provider-random"),
  };
}

async function unpackBinary(scratch: string): Promise<string> {
  const { version } = JSON.parse(await readFile(join(PROVIDER, "package.json"), "utf8")) as { version: string };
  const platform = `linux_${process.arch === "x64" ? "amd64" : process.arch}`;
  const zip = await readFile(existing(join(PROVIDER, "release", `${COMMAND}_${version}_${platform}.zip`)));
  const [executable] = Object.values(unzipSync(zip, { filter: ({ name }) => name.startsWith(COMMAND) }));
  if (executable === undefined) throw new Error(`The release's zip holds no ${COMMAND}.`);
  await writeFile(join(scratch, COMMAND), executable, { mode: 0o755 });
  return join(scratch, COMMAND);
}

function existing(path: string): string {
  if (!existsSync(path)) throw new Error(`${path} is not there. Run "npm run build:binary".`);
  return resolve(path);
}
