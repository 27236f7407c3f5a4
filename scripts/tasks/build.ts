import { phase, run } from "../support/shell.js";

let everythingIsBuilt = false;

/** Builds every package and example, or those that turbo's arguments choose. */
export default async function build(args: string[] = []): Promise<void> {
  if (everythingIsBuilt) return;
  await phase("build", () =>
    run(["turbo", "run", "build", "--output-logs=errors-only", "--concurrency=100%", ...args]),
  );
  everythingIsBuilt = args.length === 0;
}
