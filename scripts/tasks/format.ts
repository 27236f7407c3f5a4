import { phase, run } from "../support/shell.js";

/** Formats everything. With `--check`, only says what would change. */
export default function format(args: string[]): Promise<void> {
  const mode = args.includes("--check") ? "--check" : "--write";
  return phase("format", () => run(["prettier", mode, "--log-level=warn", "."]));
}
