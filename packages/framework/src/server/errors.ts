import { isValueError } from "@terramox/protocol/values";
import type { AnyProvider } from "../definition/erased.js";
import type { ErrorDescription } from "../definition/provider.js";
import { isProviderError } from "../provider-error.js";

export const providerFault =
  "This is a fault in the provider, not in your configuration. Please report it to the provider's developers.";

/** What was being done when an error was thrown. */
export interface Circumstances {
  readonly operation: string;
  readonly typeName: string;
  readonly signal: AbortSignal;
}

/** The one place where anything thrown becomes words for the user. A stack trace never does. */
export function describeThrown(
  error: unknown,
  provider: AnyProvider,
  during: Circumstances,
): Required<ErrorDescription>[] {
  const { operation, typeName, signal } = during;
  if (isProviderError(error)) return [{ summary: error.summary, detail: error.detail, path: error.path }];
  const fallback = { summary: `Unable to ${operation} ${typeName}`, detail: "", path: [] };
  if (signal.aborted && causesOf(error).some((cause) => cause === signal.reason || nameOf(cause) === "AbortError")) {
    return [{ ...fallback, detail: messageOf(signal.reason) }];
  }
  let custom: ErrorDescription | undefined;
  try {
    custom = provider.describeError?.(error, { operation, typeName });
  } catch {
    // The first error is the one that the user needs, and it is worded below.
  }
  if (custom === undefined && error instanceof AggregateError && error.errors.length > 0) {
    return error.errors.flatMap((inner) => describeThrown(inner, provider, during));
  }
  const message = [...new Set(causesOf(error).map(messageOf))].join(": ");
  const detail = custom?.detail ?? (custom === undefined && isBug(error) ? `${message}\n\n${providerFault}` : message);
  return [{ summary: custom?.summary ?? fallback.summary, detail, path: custom?.path ?? [] }];
}

/** `fetch` reports a network failure as a TypeError too, but with a cause. */
function isBug(error: unknown): boolean {
  if (isValueError(error) || !(error instanceof Error)) return false;
  return ["TypeError", "ReferenceError", "SchemaError"].includes(error.name) && error.cause === undefined;
}

function causesOf(error: unknown): unknown[] {
  const chain = [error];
  for (let link = error; link instanceof Error && link.cause !== undefined && chain.length < 8; link = link.cause) {
    chain.push(link.cause);
  }
  return chain;
}

function nameOf(error: unknown): string | undefined {
  return error instanceof Error ? error.name : undefined;
}

function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message === "" ? error.name : error.message;
  // An arbitrary object may hold secrets, such as the request that failed.
  return typeof error === "object" && error !== null ? "an object that is not an Error was thrown" : String(error);
}
