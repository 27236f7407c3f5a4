import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";

it("runs the README's example, which prints what its comments say", { timeout: 60_000 }, async () => {
  const readme = await readFile(new URL("../README.md", import.meta.url), "utf8");
  const example = /```js\n(.*?)```/s.exec(readme)?.[1] ?? "";
  const flags = ["--import=tsx", "--conditions=@terramox/source", "--input-type=module", "--eval", example];
  const { stdout } = await promisify(execFile)(process.execPath, flags, {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
  });
  const promised = example.match(/(?<=console\.log\(.*\); \/\/ ).*/g);
  expect(stdout.trimEnd().split("\n")).toEqual(promised);
});
