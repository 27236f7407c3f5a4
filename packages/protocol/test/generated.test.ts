import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryDirectory } from "./support.js";

function generatedIn(root: string) {
  const folder = join(root, "src/generated");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

test("src/generated is what `pnpm generate` makes", () => {
  const [root, output] = [join(import.meta.dirname, ".."), temporaryDirectory()];
  const PATH = join(root, "node_modules/.bin") + delimiter + process.env.PATH;
  execFileSync("buf", ["generate", "--output", output], { cwd: root, env: { ...process.env, PATH } });
  expect(generatedIn(root)).toEqual(generatedIn(output));
});
