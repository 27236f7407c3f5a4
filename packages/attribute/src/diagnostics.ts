import type { Path } from "./path.js";

/** One message for the user. An empty path means the block as a whole. */
export interface Diagnostic {
  readonly severity: "error" | "warning";
  /** One line that says what failed. Terraform folds warnings with equal summaries into one. */
  readonly summary: string;
  readonly detail: string;
  readonly path: Path;
}

/** Collects diagnostics, so that a user sees all mistakes at once. An error fails the call when the handler returns. */
export interface Diagnostics {
  error(summary: string, detail?: string, path?: Path): void;
  warning(summary: string, detail?: string, path?: Path): void;
  /** A view of the same collection whose paths start below `steps`. */
  at(...steps: Path): Diagnostics;
  /** Whether the whole collection has an error, whichever view is asked. */
  readonly hasErrors: boolean;
  /** The whole collection, in the order of reporting. */
  readonly all: readonly Diagnostic[];
}

class Collector implements Diagnostics {
  constructor(
    readonly all: Diagnostic[],
    private readonly base: Path,
  ) {}

  error(summary: string, detail = "", path: Path = []): void {
    this.all.push({ severity: "error", summary, detail, path: [...this.base, ...path] });
  }

  warning(summary: string, detail = "", path: Path = []): void {
    this.all.push({ severity: "warning", summary, detail, path: [...this.base, ...path] });
  }

  at(...steps: Path): Diagnostics {
    return new Collector(this.all, [...this.base, ...steps]);
  }

  get hasErrors(): boolean {
    return this.all.some((diagnostic) => diagnostic.severity === "error");
  }
}

/** An empty collection. */
export function createDiagnostics(): Diagnostics {
  return new Collector([], []);
}
