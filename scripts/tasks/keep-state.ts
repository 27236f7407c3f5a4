import { run } from "../support/shell.js";

/** Keeps a state file of the provider's current version, which every later release must open with an empty plan. */
export default function keepState(): Promise<void> {
  return run(["tsx", "--conditions=@terramox/source", "packages/provider/test/releases/record.ts"]);
}
