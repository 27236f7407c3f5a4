import { phase, run } from "../support/shell.js";

/** Checks all source as one program, so that no package is checked again for each that depends on it. */
export default function typecheck(): Promise<void> {
  return phase("types", () => run(["tsc"]));
}
