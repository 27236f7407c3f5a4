import type { AttributePath } from "./path.js";

/** A message for the user. With a `path`, Terraform shows the line of the configuration that it points to. */
export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail?: string;
  readonly path?: AttributePath;
}

/** Whether any of the diagnostics is an error. */
export function hasErrors(diagnostics: readonly Diagnostic[] | undefined): boolean {
  return diagnostics?.some((diagnostic) => diagnostic.severity === "error") ?? false;
}
