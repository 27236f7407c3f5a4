import { phase, run } from "../support/shell.js";
import build from "./build.js";

/** Compiles the provider into packages/provider/release. Arguments go to `terramox binary`. */
export default async function binary(args: string[]): Promise<void> {
  await build(["--filter=@terramox/provider"]);
  await phase("binary", () => run(["pnpm", "--silent", "run", "build:binary", ...args], { cwd: "packages/provider" }));
}
