import { execFileSync } from "node:child_process";
import type { Cli } from "../../packages/acctest/src/index.js";
import { mainCli, openTofu } from "../support/clis.js";
import { phase, run } from "../support/shell.js";

const only = (projects: readonly string[]) => projects.map((project) => `--project=${project}`);

function runOn(cli: Cli, projects: readonly string[], command: [string, ...string[]], env?: NodeJS.ProcessEnv) {
  // The version is there for turbo's cache, since the program at a path can be upgraded.
  const chosen = { TERRAMOX_TF: cli.path, TERRAMOX_TF_VERSION: cli.version };
  const name = `${projects.join(", ")} tests on ${cli.kind} ${cli.version}`;
  return phase(name, () => run(command, { env: { ...chosen, ...env } }));
}

/** Runs vitest once, over the whole workspace and with no cache. */
export function vitest(projects: readonly string[], cli: Cli, args: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  return runOn(cli, projects, ["vitest", "run", ...only(projects), ...args], env);
}

/** Runs the tests of each package whose inputs have changed since they last passed. */
function turbo(projects: readonly string[], cli: Cli): Promise<void> {
  // Each vitest uses every core. A second one fills the time in which the first starts or ends.
  const tasks = ["test", "test:root", "--concurrency=2", "--continue"];
  return runOn(cli, projects, ["turbo", "run", ...tasks, "--", ...only(projects), "--passWithNoTests"]);
}

/** What CI runs on OpenTofu with the simulator as Proxmox VE 8.4. A third run of these would take too long. */
const ON_8_4 = ["blocks/scenarios", "examples/examples", "host/"].map((name) => `packages/provider/test/${name}`);

/** Runs the tests against the sources. In CI the acceptance tests run on both CLIs. Arguments go to vitest. */
export default async function test(args: string[]): Promise<void> {
  if (process.env.TERRAMOX_ACC === "real") return testOnRealHost(args);
  // Turbo cannot tell when an executable from outside the workspace has changed.
  const runner = args.length > 0 || process.env.TERRAMOX_PROVIDER ? vitest : turbo;
  const second = process.env.CI ? await openTofu() : undefined;
  await runner(["unit", "mocking", "types", "acceptance"], await mainCli(), args);
  if (second === undefined) return;
  if (args.length > 0) return vitest(["acceptance"], second, args);
  const files = execFileSync("git", ["ls-files", "*.acc.test.ts"], { encoding: "utf8" }).trim().split("\n");
  const others = files.filter((file) => !ON_8_4.some((path) => file.startsWith(path)));
  await vitest(["acceptance"], second, others);
  await vitest(["acceptance"], second, ON_8_4, { TERRAMOX_RELEASE: "8.4" });
}

async function testOnRealHost(files: string[]): Promise<void> {
  const chosen = files.length > 0 ? files : ["packages/provider/"];
  await vitest(["acceptance"], await mainCli(), [
    "--testNamePattern=^(?!.*@simulator)",
    "--no-file-parallelism",
    ...chosen,
  ]);
}
