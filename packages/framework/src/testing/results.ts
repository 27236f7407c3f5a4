import type { Path } from "@terramox/attribute";
import type { Diagnostic, ValueRecord } from "@terramox/protocol/values";
import type { ChangeAction } from "./change.js";

/** The outcome of a plan. */
export interface PlanResult {
  readonly action: ChangeAction;
  /** After the refresh. */
  readonly prior: ValueRecord | null;
  readonly planned: ValueRecord | null;
  readonly replace: readonly Path[];
  readonly warnings: readonly Diagnostic[];
}

/** The outcome of an apply. */
export interface ApplyResult extends PlanResult {
  readonly state: ValueRecord | null;
}

/** Options of `apply` and `destroy`. */
export interface ApplyOptions {
  /** Runs between the plan and its apply, for changing the world meanwhile. */
  readonly between?: (plan: PlanResult) => unknown;
}
