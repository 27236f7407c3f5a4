import { bundleProvider } from "@terramox/acctest";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the value decoders and the handshake parser survive damaged input, within 96 MiB and 90 s", async () => {
  const program = await bundleProvider(new URL("programs/fuzz.ts", import.meta.url));
  const [seed, rounds] = [process.env.FUZZ_SEED ?? "1", process.env.FUZZ_ROUNDS ?? "20000"];
  const { stdout } = await promisify(execFile)(process.execPath, ["--max-old-space-size=96", program, seed, rounds], {
    timeout: 90_000,
  });
  const { accepted, refused } = JSON.parse(stdout);
  expect(Math.min(accepted, refused)).toBeGreaterThan(Number(rounds) / 10);
});
