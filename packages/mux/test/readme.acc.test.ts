import { bundleProvider, createWorkspace, findCli, installProgramIfPossible, runSteps } from "@terramox/acctest";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished, test } from "vitest";

const cli = await findCli();

test.runIf(cli.supports("functions"))("the README's provider works", async ({ skip }) => {
  const random =
    (await installProgramIfPossible("terraform-provider-random")) ??
    skip("needs terraform-provider-random from conda-forge");
  const [, code = ""] = readFileSync(new URL("../README.md", import.meta.url), "utf8").split(/```(?:js)?/);
  const sources = join(import.meta.dirname, "../../$1/src");
  const scratch = await createWorkspace({
    providers: {},
    files: { "example.js": code.replace(/@terramox\/(\w+)/g, sources) },
  });
  onTestFinished(() => scratch.close());

  const executable = await bundleProvider(join(scratch.directory, "example.js"));
  const env = { PATH: dirname(random) + delimiter + process.env.PATH };
  const tf = await createWorkspace({ providers: { "terraform.local/terramox/random": { executable } }, env });
  onTestFinished(() => tf.close());
  const config = 'resource "random_string" "a" { length = provider::random::answer() }';
  await runSteps(tf, [{ config, state: { "random_string.a": { result: /^.{42}$/ } }, replan: false }]);
});
