import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const bundles = new Map<string, Promise<string>>();

/**
 * Bundles a provider's TypeScript entry into a temporary script and gives its path, once per entry and process.
 * The script is removed when the process exits. Needs `esbuild`, an optional peer dependency.
 */
export function bundleProvider(entry: string | URL): Promise<string> {
  const path = entry instanceof URL ? fileURLToPath(entry) : resolve(entry);
  const bundle = bundles.get(path) ?? build(path);
  bundles.set(path, bundle);
  return bundle;
}

async function build(entry: string): Promise<string> {
  const esbuild = await import("esbuild");
  const folder = mkdtempSync(join(tmpdir(), "acc-bundle-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const outfile = join(folder, "provider.mjs");
  await esbuild.build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    conditions: ["@terramox/source"],
    logLevel: "silent",
    // CommonJS dependencies, such as grpc-js, call `require` for Node's own modules.
    banner: { js: `const require = (await import("node:module")).createRequire(import.meta.url);` },
  });
  return outfile;
}
