import { phase, run } from "../support/shell.js";
import build from "./build.js";

/** Writes each provider's reference pages. With `--check`, fails if one is stale. */
export default async function docs(args: string[]): Promise<void> {
  await build();
  await phase("reference pages", () => run(["pnpm", "--recursive", "--reporter=append-only", "run", "docs", ...args]));
}
