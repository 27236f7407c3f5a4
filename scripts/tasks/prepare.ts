import { run } from "../support/shell.js";

/**
 * Makes the root package's one command, for `npm install` from a git URL. It bundles the sources directly,
 * because the command needs neither the libraries' builds nor their types.
 */
export default async function prepare(): Promise<void> {
  const sources = "--conditions=@terramox/source";
  await run(["tsx", sources, "../framework/src/release/main.ts", "bundle", sources], { cwd: "packages/provider" });
}
