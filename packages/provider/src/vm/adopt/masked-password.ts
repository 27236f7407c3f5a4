import { isDefined, isUnknown } from "@terramox/attribute";
import type { VmPlan, VmState } from "../model/schema.js";

/** What Proxmox shows for any password. bpg/proxmox stores it, and from then on takes every password for a match. */
export const MASK = "**********";

/**
 * The prior state with the wanted password in place of an adopted mask, so that it is recorded and not sent. Sending
 * it would give the guest a new instance ID, and cloud-init would run its first-boot steps again.
 */
export function unmask(prior: VmState, { initialization: wanted }: VmPlan): VmState {
  const { initialization } = prior;
  const account = isDefined(wanted) ? wanted.user_account : null;
  if (initialization?.user_account?.password !== MASK || !isDefined(account)) return prior;
  const { password, password_wo_version } = account;
  if (isUnknown(password) || isUnknown(password_wo_version)) return prior;
  const user_account = { ...initialization.user_account, password, password_wo_version };
  return { ...prior, initialization: { ...initialization, user_account } };
}
