import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test } from "vitest";

test.each(["../README.md", "../../../docs/adding-a-block.md"])(
  "the example in %s runs on public exports",
  async (page) => {
    const [, code] = /```ts\n([^]*?)```/.exec(readFileSync(new URL(page, import.meta.url), "utf8")) ?? [];
    expect(code).toContain("assert.deepEqual");
    const { outputFiles } = await build({
      stdin: { contents: `${code}console.log("passed");`, loader: "ts", resolveDir: import.meta.dirname },
      conditions: ["@terramox/source"],
      platform: "node",
      bundle: true,
      minify: true,
      write: false,
    });
    const running = promisify(execFile)(process.execPath, ["-"]);
    running.child.stdin?.end(outputFiles[0]?.text);
    expect((await running).stdout).toBe("passed\n");
  },
);
