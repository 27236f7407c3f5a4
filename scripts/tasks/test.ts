import type { Cli } from "../../packages/acctest/src/index.js";
import { mainCli, openTofu } from "../support/clis.js";
import { phase, run } from "../support/shell.js";

export function vitest(projects: readonly string[], cli: Cli, args: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  const name = `${projects.join(", ")} tests on ${cli.kind} ${cli.version}`;
  const chosen = projects.map((project) => `--project=${project}`);
  return phase(name, () => run(["vitest", "run", ...chosen, ...args], { env: { TERRAMOX_TF: cli.path, ...env } }));
}

/** Runs the tests against the sources. In CI the acceptance tests run on both CLIs. Arguments go to vitest. */
export default async function test(args: string[]): Promise<void> {
  if (process.env.TERRAMOX_ACC === "real") return testOnRealHost(args);
  const second = process.env.CI ? await openTofu() : undefined;
  await vitest(["unit", "types", "acceptance"], await mainCli(), args);
  if (second !== undefined) await vitest(["acceptance"], second, args);
}

async function testOnRealHost(files: string[]): Promise<void> {
  const chosen = files.length > 0 ? files : ["packages/provider/"];
  await vitest(["acceptance"], await mainCli(), [
    "--testNamePattern=^(?!.*@simulator)",
    "--no-file-parallelism",
    ...chosen,
  ]);
}
