import type { Diagnostic, Diagnostics } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";

/** Several phases build the same request, and find the same things. */
export function distinct(found: Diagnostics): Diagnostic[] {
  return [...new Map(found.all.map((item) => [item.summary + item.detail, item])).values()];
}

export function throwErrors(found: Diagnostics): void {
  const errors = distinct(found).filter(({ severity }) => severity === "error");
  if (errors.length > 0)
    throw new AggregateError(errors.map(({ summary, detail, path }) => new ProviderError(summary, { detail, path })));
}
