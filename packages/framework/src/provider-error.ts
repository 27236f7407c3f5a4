import type { Path } from "@terramox/attribute";

// Registered, so that an error made by another copy of this package is recognised.
const brand = Symbol.for("@terramox/framework/error");

/** An error that reaches the user exactly as worded. Throw it from any hook; an `AggregateError` reports several. */
export class ProviderError extends Error {
  override readonly name: string = "ProviderError";
  /** The cause, and the way out. */
  readonly detail: string;
  /** The attribute to blame. */
  readonly path: Path;

  constructor(
    /** One line that says what failed. */
    readonly summary: string,
    options: { readonly detail?: string; readonly path?: Path; readonly cause?: unknown } = {},
  ) {
    super(options.detail === undefined ? summary : `${summary}: ${options.detail}`, options);
    this.detail = options.detail ?? "";
    this.path = options.path ?? [];
    Object.defineProperty(this, brand, { value: true });
  }
}

/** Recognises a `ProviderError`, also one from another copy of this package. */
export function isProviderError(error: unknown): error is ProviderError {
  return typeof error === "object" && error !== null && brand in error;
}
