import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..", "..");

export const PROVIDER_ADDRESS = "terraform.local/terramox/proxmox";

export interface Package {
  readonly directory: string;
  readonly name: string;
  readonly version: string;
  readonly exports?: Readonly<Record<string, string | { readonly import: string }>>;
  readonly bin?: Readonly<Record<string, string>>;
}

export function readPackage(path: string): Package {
  const directory = join(ROOT, path);
  return { ...(JSON.parse(readFileSync(join(directory, "package.json"), "utf8")) as Package), directory };
}

/** The packages that are published. */
export function packages(): Package[] {
  const paths = readdirSync(join(ROOT, "packages")).map((name) => join("packages", name));
  return paths.filter((path) => existsSync(join(ROOT, path, "package.json"))).map(readPackage);
}

/** The built script behind a package's one command. */
export function commandOf(path: string): string {
  const { directory, bin = {} } = readPackage(path);
  const [script] = Object.values(bin);
  if (script === undefined) throw new Error(`${path} has no command.`);
  return join(directory, script);
}
