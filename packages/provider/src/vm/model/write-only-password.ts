import { isDefined, isUnknown } from "@terramox/attribute";
import type { VmPrivate } from "./private.js";
import type { VmPlan, VmState } from "./schema.js";

export function hasWriteOnlyPassword({ initialization }: VmPlan): boolean {
  const account = isDefined(initialization) ? initialization.user_account : null;
  const password = isDefined(account) ? account.password_wo : null;
  return isUnknown(password) || /[^\r\n]/.test(password ?? "");
}

/**
 * The state to compare `wanted` with. Adding `password_wo` leaves no trace in a plan, so where no `password_wo_version`
 * tells of it, the state is given one that differs. It is never stored. A removal cannot be found this way: under
 * `ignore_changes`, a plan sees null too.
 */
export function withAddedPassword(prior: VmState, wanted: VmPlan, memory: VmPrivate): VmState {
  if (memory.hasWriteOnlyPassword !== false || !hasWriteOnlyPassword(wanted)) return prior;
  const { initialization } = prior;
  const was = initialization?.user_account;
  const is = isDefined(wanted.initialization) ? wanted.initialization.user_account : null;
  if (!was || !isDefined(is) || was.password_wo_version !== null || is.password_wo_version !== null) return prior;
  return { ...prior, initialization: { ...initialization, user_account: { ...was, password_wo_version: 0 } } };
}
