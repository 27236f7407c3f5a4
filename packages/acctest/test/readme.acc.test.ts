import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { bundleProvider } from "../src/index.js";

test("the README's example passes", async () => {
  const [, code = ""] = /```js\n([^]*?)```/.exec(readFileSync(join(import.meta.dirname, "../README.md"), "utf8")) ?? [];
  const folder = mkdtempSync(join(tmpdir(), "readme-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = JSON.stringify(join(import.meta.dirname, "../src/steps/steps.ts"));
  writeFileSync(join(folder, "example.js"), `${code.replace('"@terramox/acctest"', source)}console.log("passed");`);
  const { stdout } = await promisify(execFile)(process.execPath, [await bundleProvider(join(folder, "example.js"))]);
  expect(stdout).toBe("passed\n");
});
