import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the parsers take hostile text within 96 MiB of heap and a minute", async () => {
  const script = fileURLToPath(new URL("support/fuzz.ts", import.meta.url));
  const args = ["--max-old-space-size=96", "--import=tsx", script];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 60_000 });
  expect(Number(stdout)).toBeGreaterThan(10_000);
});
