import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

// Workspace packages resolve to their sources, so a test never sees a stale build.
const conditions = ["@terramox/source", "node"];
const exclude = ["**/node_modules/**", "**/dist/**", ".tools/**"];
const packaging = "test/packaging/**/*.test.ts";

function project(name: string, include: string, seconds: number, others: string[] = []) {
  const timeouts = { testTimeout: seconds * 1000, hookTimeout: seconds * 1000 };
  return { extends: true as const, test: { name, include: [include], exclude: [...exclude, ...others], ...timeouts } };
}

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    env: {
      CHECKPOINT_DISABLE: "1",
      TERRAMOX_TOOLS: process.env.TERRAMOX_TOOLS || join(import.meta.dirname, ".tools"),
    },
    // One more than the cores, since a test that drives a CLI spends part of its time waiting.
    maxWorkers: availableParallelism() + 1,
    projects: [
      project("unit", "**/*.test.ts", 120, ["**/*.acc.test.ts", packaging]),
      project("acceptance", "**/*.acc.test.ts", 600),
      // These need the tarballs and the executable, which "npm run test:packages" builds first.
      project("packaging", packaging, 600),
      {
        extends: true,
        test: {
          name: "types",
          typecheck: { enabled: true, only: true, tsconfig: "tsconfig.type-tests.json", exclude },
        },
      },
    ],
  },
});
