import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundleProvider, createWorkspace, runSteps } from "@terramox/acctest";
import { expect, onTestFinished, test } from "vitest";

const source = new URL("../guide/main.ts", import.meta.url);
const guide = readFileSync(new URL("../../../docs/writing-a-provider.md", import.meta.url), "utf8");
const firstBlock = (language: string) => guide.split(`\`\`\`${language}\n`)[1]?.split("```")[0] ?? "";

test("the guide shows this provider in full, in under 50 lines", () => {
  expect(firstBlock("ts")).toBe(readFileSync(source, "utf8"));
  expect(firstBlock("ts").split("\n").length).toBeLessThan(50);
});

test("the guide's configuration applies", async () => {
  const tf = await createWorkspace({
    providers: { "terraform.local/example/memo": { executable: await bundleProvider(source) } },
  });
  onTestFinished(() => tf.close());
  const config = firstBlock("hcl");
  await runSteps(tf, [
    { config, state: { "memo_file.hello": { bytes: 5 } }, replan: false },
    { config: config.replace('"Hello"', '"Bye"'), actions: { "memo_file.hello": "update" } },
  ]);
  expect(tf.read("hello.txt")).toBe("Bye");
  await tf.destroy();
  expect(existsSync(join(tf.directory, "hello.txt"))).toBe(false);
});
