import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { MUTANTS } from "./mutants.js";

const { file, from, to } = MUTANTS[process.env.TERRAMOX_MUTANT];

/** Breaks one module as it loads. No file is changed. */
function transform(code: string, id: string): string | undefined {
  if (!id.endsWith(file)) return undefined;
  if (!code.includes(from)) throw new Error(`The mutant is out of date: ${file} has no ${from}`);
  return code.replace(from, () => to);
}

export default defineConfig({
  root: join(import.meta.dirname, "../../.."),
  plugins: [{ name: "mutant", enforce: "pre", transform }],
  ssr: { resolve: { conditions: ["@terramox/source", "node"] } },
  test: { testTimeout: 120_000, hookTimeout: 120_000 },
});
