import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, onTestFinished, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));

test.each(["attribute", "framework"])("the examples in the README of %s compile and run", async (name) => {
  const readme = readFileSync(join(root, "..", name, "README.md"), "utf8");
  const source = [...readme.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code).join("\n");
  expect(source).toContain("assert.");

  // Inside this package, so that the examples' imports resolve.
  const folder = mkdtempSync(join(root, "test", ".readme-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "example.ts");
  writeFileSync(file, source);

  const { config } = ts.readConfigFile(join(root, "../../tsconfig.base.json"), ts.sys.readFile);
  const program = ts.createProgram([file], ts.convertCompilerOptionsFromJson(config.compilerOptions, root).options);
  const errors = ts.getPreEmitDiagnostics(program, program.getSourceFile(file));
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
  await import(file);
});
