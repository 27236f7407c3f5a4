import { readFileSync } from "node:fs";
import type { Options } from "tsup";

interface Manifest {
  readonly exports: Readonly<Record<string, string | { readonly "@terramox/source": string }>>;
}

/** Builds every entry of the package's `exports` map: `./x` becomes `dist/x.js`, `.cjs` and their types. */
export function library(): Options {
  const manifest = JSON.parse(readFileSync("package.json", "utf8")) as Manifest;
  const entry: Record<string, string> = {};
  for (const [path, target] of Object.entries(manifest.exports)) {
    if (typeof target !== "string") entry[path === "." ? "index" : path.slice(2)] = target["@terramox/source"];
  }
  return {
    entry,
    format: ["esm", "cjs"],
    target: "node20",
    splitting: true,
    removeNodeProtocol: false,
    // tsup sets `baseUrl`, which TypeScript 6 deprecates.
    dts: { compilerOptions: { ignoreDeprecations: "6.0", customConditions: [] } },
  };
}
