import { bundleProvider } from "@terramox/acctest";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const signal = new AbortController().signal;
export const patiently = { timeout: 30_000 };

/** Bundles one of the programs into an executable. Set TEST_RUNTIME to the path of Bun to run it on that. */
export async function program(name: string) {
  const script = await bundleProvider(new URL(`programs/${name}.ts`, import.meta.url));
  const executable = `${script}.sh`;
  // Linux cannot run a file that is open for writing, as ours could be in a child that is just being forked.
  execFileSync("sh", ["-c", 'cat > "$0.$$" && chmod +x "$0.$$" && mv "$0.$$" "$0"', executable], {
    input: `#!/bin/sh\nexec "${process.env.TEST_RUNTIME ?? process.execPath}" "${script}" "$@"\n`,
  });
  return executable;
}

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** A zombie has ended: in a container, nobody may be there to collect it. */
export function isRunning(pid: number) {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}
