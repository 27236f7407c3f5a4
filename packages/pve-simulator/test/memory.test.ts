import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";

it("holds 5,000 VMs, and takes an upload of 300 MiB, in under 300 MiB", async () => {
  const script = fileURLToPath(new URL("memory.ts", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", script, "--brief"]);
  expect(parseInt(stdout)).toBeLessThan(300);
});
