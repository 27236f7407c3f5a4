import {
  bundleProvider,
  createWorkspace,
  findCli,
  inspectCli,
  installProgramIfPossible,
  runSteps,
  type Cli,
} from "@terramox/acctest";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test, type TestContext } from "vitest";
import { address, planWithAliases } from "./aliases.js";

const executable = await bundleProvider(new URL("../src/main.ts", import.meta.url));
const config = readFileSync(new URL("../main.tf", import.meta.url), "utf8");
const cli = await findCli();

/** Skips the test on a machine that cannot get the program. In CI that is a failure. */
async function need({ skip }: TestContext, name: string, version?: string) {
  return (
    (await installProgramIfPossible(name, { version })) ??
    skip(`needs ${name} ${version ?? "(newest)"} from conda-forge`)
  );
}

async function applyExample(context: TestContext, cli: Cli) {
  const members = [
    await need(context, "terraform-provider-random", "3.5.1"),
    await need(context, "terraform-provider-null"),
    await need(context, "terraform-provider-tls"),
  ];
  const PATH = [...members.map(dirname), process.env.PATH].join(delimiter);
  const tf = await createWorkspace({ cli, providers: { [address]: { executable } }, env: { PATH } });
  onTestFinished(() => tf.close());

  const fingerprint = /^SHA256:/;
  await runSteps(tf, [
    {
      config,
      state: { "random_pet.host": { id: /^\w+-\w+$/ }, "null_resource.rotation": { triggers: { fingerprint } } },
    },
  ]);
  const keyFile = `${tf.state().values("random_pet.host").id}.key`;
  expect(tf.read(keyFile)).toContain("BEGIN OPENSSH PRIVATE KEY");
  expect(tf.read(keyFile)).toBe(tf.state().values("tls_private_key.host").private_key_openssh);
  return { tf, keyFile: join(tf.directory, keyFile) };
}

test("the example is applied, repaired and destroyed", async (context) => {
  const { tf, keyFile } = await applyExample(context, cli);
  writeFileSync(keyFile, "tampered");
  expect((await tf.apply()).actions).toEqual({ "combined_secret_file.key": "update" });
  await tf.destroy();
  expect([tf.state().resources, existsSync(keyFile)]).toEqual([{}, false]);
});

// The suite runs once for each CLI, and once is enough for this.
test.runIf(cli.kind === "terraform")("the example is applied by Terraform 1.5.7", async (context) => {
  await applyExample(context, await inspectCli(await need(context, "terraform", "1.5.7")));
});

test("a member that cannot start is named to the user", async () => {
  const tf = await createWorkspace({ providers: { [address]: { executable } }, env: { PATH: "/bin" } });
  onTestFinished(() => tf.close());
  tf.write(config);
  const { errors } = await tf.validate({ allowFailure: true });
  expect(errors.map(({ summary, detail }) => summary + detail).join()).toMatch(
    /member "tls" failed to start.*terraform-provider-tls could not be run/s,
  );
});

test.runIf(cli.supports("schemaOptional"))(
  "20 aliased provider blocks cause one schema build in a plan",
  async (context) => {
    const GO_PROVIDER = await need(context, "terraform-provider-null");
    expect(await planWithAliases(20, { GO_PROVIDER })).toEqual({
      planned: 20,
      events: { launch: 41, "schema of files": 1, "schema of go": 1 },
    });
  },
);

test("without the capability, every launch builds the schema", async () => {
  const { events } = await planWithAliases(2, { SCHEMA_OPTIONAL: "false" });
  expect(events).toEqual({ launch: 5, "schema of files": 5 });
});
