import { deepEqual, isDefined, isUnknown } from "@terramox/attribute";
import { ConfigBody } from "@terramox/pve-client/config";
import { fillBlocks } from "../model/blocks.js";
import { isOn } from "../model/live.js";
import { liveContext } from "./body.js";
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

/** A request of its own: Proxmox edits `boot` as devices come and go, and may lose one that is sent along with them. */
export function bootOrder(situation: Situation): Step[] {
  const { plan, state, vm, progress, diagnostics } = situation;
  if (!isDefined(plan.boot_order) || (deepEqual(plan.boot_order, state?.boot_order) && !progress.disturbedBoot))
    return [];

  const maps = [plan.disk, plan.cdrom, plan.network_device, plan.usb, plan.hostpci];
  const isPlanned = (slot: string): boolean => maps.some((map) => isUnknown(map) || (map !== null && slot in map));
  for (const slot of plan.boot_order.filter(isDefined)) {
    if (vm.config[slot] !== undefined || isPlanned(slot)) continue;
    diagnostics.error("Invalid value", `boot_order names ${slot}, but the VM will have no such device.`, [
      "boot_order",
    ]);
  }

  const context = liveContext(situation);
  const body = new ConfigBody();
  fillBlocks(["boot_order"], plan, null, body, context);
  return write("boot", body, context.origins);
}
