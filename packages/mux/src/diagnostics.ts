import { toRpcError } from "@terramox/protocol";
import type { Diagnostic } from "@terramox/protocol/values";

export interface Diagnosed {
  readonly diagnostics?: readonly Diagnostic[];
}

/** Members that cannot be served together. */
export function invalidCombination(problem: string): Diagnostic {
  return {
    severity: "error",
    summary: "Invalid provider combination",
    detail: `${problem}\n\nThis is a fault in the provider, not in your configuration.`,
  };
}

export function unsupported(detail: string): Diagnostic {
  return { severity: "error", summary: "Not supported by the provider", detail };
}

export function memberFailed(name: string, doing: string, error: unknown): Diagnostic {
  return { severity: "error", summary: `Provider member "${name}" failed ${doing}`, detail: toRpcError(error).message };
}

/** A member from before an RPC existed has nothing to add to it. */
export async function unlessUnimplemented<T>(call: () => Promise<T> | undefined): Promise<T | undefined> {
  try {
    return await call();
  } catch (error) {
    if (toRpcError(error).code === "unimplemented") return undefined;
    throw error;
  }
}

/** All diagnostics in order, without exact repeats: members that share a configuration find the same faults in it. */
export function collect(responses: readonly Diagnosed[]): Diagnostic[] {
  const unique = new Map<string, Diagnostic>();
  for (const diagnostic of responses.flatMap(({ diagnostics }) => diagnostics ?? [])) {
    const { severity, summary, detail = "", path = [] } = diagnostic;
    unique.set(JSON.stringify([severity, summary, detail, path]), diagnostic);
  }
  return [...unique.values()];
}
