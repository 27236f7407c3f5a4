import { phase, run } from "../support/shell.js";

export default function lint(args: string[] = []): Promise<void> {
  return phase("lint", () => run(["eslint", "--max-warnings=0", ...args]));
}
