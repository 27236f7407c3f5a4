import { bundleProvider, findCli, testSteps } from "@terramox/acctest";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { temporaryDirectory } from "./support.js";

const cli = await findCli();

test.runIf(cli.supports("functions"))("the README's provider works", async () => {
  const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
  const script = join(temporaryDirectory(), "example.js");
  writeFileSync(
    script,
    readme.split(/```(?:js)?/)[1]!.replaceAll("@terramox/protocol", join(import.meta.dirname, "../src")),
  );
  await testSteps({ providers: { "terraform.local/terramox/demo": { executable: await bundleProvider(script) } } }, [
    { config: 'output "loud" { value = provider::demo::shout("hello") }', outputs: { loud: "HELLO" }, replan: false },
  ]);
});
