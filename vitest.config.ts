import { existsSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig, type TestUserConfig } from "vitest/config";

// This file serves a run from the root, and a run from a package's folder, which finds only that package's tests.
const root = import.meta.dirname;
const provider = join(root, "packages", "provider");

// Workspace packages resolve to their sources, so a test never sees a stale build.
const conditions = ["@terramox/source", "node"];
const env = { CHECKPOINT_DISABLE: "1", TERRAMOX_TOOLS: process.env.TERRAMOX_TOOLS || join(root, ".tools") };
const exclude = ["**/node_modules/**", "**/dist/**", ".tools/**"];
const packaging = "**/packaging/*.test.ts";
const typeTests = "tsconfig.type-tests.json";

// The many test files of these packages share one copy of the modules, but for those that mock or stub something.
const sharesModules = ["provider", "pve-simulator", "vm-subblocks"].some(
  (name) => process.cwd() === join(root, "packages", name),
);
const mocking = (sharesModules ? ["src", "test"].filter((folder) => existsSync(folder)) : [])
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => `${folder}/${file}`))
  .filter((file) => /(?<!\.acc)\.test\.ts$/.test(file) && /\bvi\.|process\.env/.test(readFileSync(file, "utf8")));

function project(name: string, seconds: number, test: TestUserConfig) {
  const timeouts = { testTimeout: seconds * 1000, hookTimeout: seconds * 1000 };
  return {
    resolve: { conditions },
    ssr: { resolve: { conditions } },
    test: { name, env, exclude, ...timeouts, ...test },
  };
}

export default defineConfig({
  test: {
    // One more than the cores, since a test that drives a CLI spends part of its time waiting.
    maxWorkers: availableParallelism() + 1,
    projects: [
      project("unit", 120, {
        include: ["**/*.test.ts"],
        exclude: [...exclude, "**/*.acc.test.ts", packaging, ...mocking],
        isolate: !sharesModules,
      }),
      project("mocking", 120, { include: mocking }),
      project("acceptance", 600, {
        include: ["**/*.acc.test.ts"],
        globalSetup: provider.startsWith(process.cwd()) ? join(provider, "test", "bundle-once.ts") : [],
      }),
      // These need the tarballs and the executable, which "npm run test:packages" builds first.
      project("packaging", 600, { include: [packaging] }),
      project("types", 120, {
        typecheck: {
          enabled: true,
          only: true,
          exclude,
          tsconfig: existsSync(typeTests) ? typeTests : join(root, typeTests),
        },
      }),
    ],
  },
});
