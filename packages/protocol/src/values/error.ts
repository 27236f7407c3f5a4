import { formatPath, type AttributePath, type PathStep } from "./path.js";

/** A value that is malformed or does not fit its type. The message never quotes the value, which may be a secret. */
export class ValueError extends Error {
  override readonly name = "ValueError";

  constructor(
    /** What is wrong, without the path. */
    readonly reason: string,
    readonly path: AttributePath = [],
  ) {
    super(path.length === 0 ? reason : `${formatPath(path)}: ${reason}`);
  }
}

/** Recognises a `ValueError`, also one from another copy of this package. */
export function isValueError(error: unknown): error is ValueError {
  return error instanceof Error && error.name === "ValueError" && "path" in error;
}

/** Paths are put together while an error unwinds, so that values without a fault pay nothing for them. */
export function within(step: PathStep, error: unknown): unknown {
  return error instanceof ValueError ? new ValueError(error.reason, [step, ...error.path]) : error;
}

/** As `within`, for an element of a sequence. A path ends at a set. */
export function withinSequence(kind: "list" | "set" | "tuple", index: number, error: unknown): unknown {
  if (kind !== "set") return within(index, error);
  return error instanceof ValueError ? new ValueError(error.reason) : error;
}
