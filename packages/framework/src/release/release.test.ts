import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tinyProject } from "../command/fixtures/project.js";
import { buildBundle, buildDocs } from "./index.js";

test("equal sources give an equal bundle, with the licences of what is in it", async () => {
  const [one, other] = [tinyProject(), tinyProject()];
  expect(readFileSync(await buildBundle(one), "utf8")).toBe(readFileSync(await buildBundle(other), "utf8"));
  const notices = readFileSync(join(one.directory, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toMatch(/^@grpc\/grpc-js \S+ \(Apache-2.0\)\s+Apache License/m);
});

test("a package with no provider command is told what to add", async () => {
  const project = tinyProject();
  writeFileSync(join(project.directory, "package.json"), `{ "version": "1.0.0" }`);
  await expect(buildBundle(project)).rejects.toThrow(/package.json needs .* "bin"/);
});

test("a check of the docs names stale pages and writes none", async () => {
  const project = tinyProject();
  vi.stubEnv("XDG_CACHE_HOME", project.directory);
  onTestFinished(() => void vi.unstubAllEnvs());
  const page = join(project.directory, "docs/index.md");
  expect(await buildDocs({ ...project, check: true })).toEqual([page]);
  expect(existsSync(page)).toBe(false);
  await buildDocs(project);
  expect(readFileSync(page, "utf8")).toContain("`greeting`");
  expect(await buildDocs({ ...project, check: true })).toEqual([]);
});
