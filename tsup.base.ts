import { readFileSync } from "node:fs";
import type { Options } from "tsup";

interface Manifest {
  readonly exports: Readonly<Record<string, string | { readonly "@terramox/source": string }>>;
}

/**
 * Builds every entry of the package's `exports` map: `./x` becomes `dist/x.js`, `.cjs` and their types.
 * `commands` are further entries by name, for a `bin`: they get only `dist/<name>.js`.
 */
export function library(commands: Readonly<Record<string, string>> = {}): Options {
  const manifest = JSON.parse(readFileSync("package.json", "utf8")) as Manifest;
  const entry: Record<string, string> = {};
  for (const [path, target] of Object.entries(manifest.exports)) {
    if (typeof target !== "string") entry[path === "." ? "index" : path.slice(2)] = target["@terramox/source"];
  }
  return {
    entry: { ...entry, ...commands },
    clean: true,
    silent: true,
    format: ["esm", "cjs"],
    target: "node20",
    splitting: true,
    removeNodeProtocol: false,
    esbuildOptions(options, { format }) {
      if (format === "cjs") options.entryPoints = entry;
    },
    // tsup sets `baseUrl`, which TypeScript 6 deprecates.
    dts: { entry, compilerOptions: { ignoreDeprecations: "6.0", customConditions: [] } },
  };
}
