import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import type { Options } from "tsup";

interface Manifest {
  readonly exports: Readonly<Record<string, string | { readonly "@terramox/source": string }>>;
}

type Entries = Readonly<Record<string, string>>;

const DECLARATIONS = ".types";

/**
 * Builds every entry of the package's `exports` map: `./x` becomes `dist/x.js`, `.cjs` and their types.
 * `commands` are further entries by name, for a `bin`: they get only `dist/<name>.js`.
 */
export function library(commands: Entries = {}): () => Options {
  const manifest = JSON.parse(readFileSync("package.json", "utf8")) as Manifest;
  const entry: Record<string, string> = {};
  for (const [path, target] of Object.entries(manifest.exports)) {
    if (typeof target !== "string") entry[path === "." ? "index" : path.slice(2)] = target["@terramox/source"];
  }
  return () => ({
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
    dts: { entry: declarationsOf(entry), compilerOptions: { ignoreDeprecations: "6.0" } },
  });
}

/** From sources, tsup would compile the package again for each entry and format. From declarations it only bundles. */
function declarationsOf(entries: Entries): Entries {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
  const places = ["--customConditions", "null", "--rootDir", "src", "--outDir", DECLARATIONS];
  rmSync(DECLARATIONS, { recursive: true, force: true });
  execFileSync(process.execPath, [tsc, ...emit, ...places], { stdio: "inherit" });
  const declaration = (source: string) => source.replace(/^\.\/src\/(.*)\.ts$/, `${DECLARATIONS}/$1.d.ts`);
  return Object.fromEntries(Object.entries(entries).map(([name, source]) => [name, declaration(source)]));
}
