import { run } from "../support/shell.js";

/** The workspace's own pnpm, for those who have none installed. */
export default function pnpm(args: string[]): Promise<void> {
  return run(["pnpm", ...args]);
}
