import { join } from "node:path";
import { defineConfig } from "vitest/config";

// Workspace packages resolve to their sources, so a test never sees a stale build.
const conditions = ["@terramox/source", "node"];
const exclude = ["**/node_modules/**", "**/dist/**", ".tools/**"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    env: { CHECKPOINT_DISABLE: "1", TERRAMOX_TOOLS: join(import.meta.dirname, ".tools") },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["**/*.test.ts"],
          exclude: [...exclude, "**/*.acc.test.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        extends: true,
        test: {
          name: "acceptance",
          include: ["**/*.acc.test.ts"],
          exclude,
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
