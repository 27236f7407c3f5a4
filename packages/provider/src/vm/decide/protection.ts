import { ConfigBody } from "@terramox/pve-client/config";
import { isOn } from "../model/live.js";
import { write, type Situation, type Step } from "./step.js";

const PROTECTION = new Map([["protection", ["protection"]]]);

/** A clone inherits protection. It is lifted while the clone is set up, or one that fails could not be replaced. */
export function unprotect({ plan, state, vm }: Situation): Step[] {
  const isLifted = state === null || (plan.protection === false && state.protection !== false);
  return isLifted && isOn(vm.config, "protection")
    ? write("unprotect", new ConfigBody().appendDelete("protection"), PROTECTION)
    : [];
}

export function protect({ plan, state, vm, progress }: Situation): Step[] {
  const isAsked = plan.protection === true && state?.protection !== true;
  const isInherited = state === null && progress.liftedProtection && plan.protection !== false;
  return (isAsked || isInherited) && !isOn(vm.config, "protection")
    ? write("protect", new ConfigBody().set("protection", true), PROTECTION)
    : [];
}
