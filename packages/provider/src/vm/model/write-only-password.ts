import { isDefined, isUnknown } from "@terramox/attribute";
import type { Ownership } from "@terramox/vm-subblocks";
import type { VmPrivate } from "./private.js";
import type { VmPlan, VmState } from "./schema.js";

export function hasWriteOnlyPassword({ initialization }: VmPlan): boolean {
  const account = isDefined(initialization) ? initialization.user_account : null;
  const password = isDefined(account) ? account.password_wo : null;
  return isUnknown(password) || /[^\r\n]/.test(password ?? "");
}

/**
 * The state to compare `wanted` with. Adding or removing `password_wo` leaves no trace in a plan, so where no
 * `password_wo_version` tells of it, the state is given one that differs. It is never stored.
 */
export function withPasswordChange(prior: VmState, wanted: VmPlan, memory: VmPrivate, ownership: Ownership): VmState {
  const { initialization } = prior;
  const was = initialization?.user_account;
  const is = isDefined(wanted.initialization) ? wanted.initialization.user_account : null;
  if (!was || !isDefined(is) || was.password_wo_version !== null || is.password_wo_version !== null) return prior;
  const isChanged = hasWriteOnlyPassword(wanted)
    ? memory.hasWriteOnlyPassword === false
    : memory.hasWriteOnlyPassword === true && ownership === "full" && is.password === null;
  if (!isChanged) return prior;
  return { ...prior, initialization: { ...initialization, user_account: { ...was, password_wo_version: 0 } } };
}
