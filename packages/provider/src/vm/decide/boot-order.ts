import { deepEqual, isDefined, isUnknown } from "@terramox/attribute";
import { ConfigBody } from "@terramox/pve-client/config";
import { fillBlocks } from "../model/blocks.js";
import { bootDevices } from "../model/live.js";
import { liveContext } from "./body.js";
import { write, type Situation, type Step } from "./step.js";

/** A request of its own: Proxmox edits `boot` as devices come and go, and may lose one that is sent along with them. */
export function bootOrder(situation: Situation): Step[] {
  const { plan, state, vm, progress, diagnostics } = situation;
  if (!isDefined(plan.boot_order)) return withoutNewMedia(situation);
  if (deepEqual(plan.boot_order, state?.boot_order) && !progress.disturbedBoot) return [];

  const maps = [plan.disk, plan.cdrom, plan.network_device, plan.usb, plan.hostpci];
  const cloudInit = isDefined(plan.initialization) ? plan.initialization.interface : plan.initialization;
  const isPlanned = (slot: string): boolean =>
    isUnknown(cloudInit) || cloudInit === slot || maps.some((map) => isUnknown(map) || (map !== null && slot in map));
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

/** Proxmox makes a CD-ROM bootable whenever its medium changes. An order that is left as found gets that undone. */
function withoutNewMedia({ vm, progress }: Situation): Step[] {
  // Proxmox can leave a removed device in the order, and then refuses an order that names it.
  const order = bootDevices(vm.config).filter((slot) => slot in vm.config);
  const former = order.filter((slot) => !progress.unbootable.has(slot));
  return former.length === order.length || former.length === 0
    ? []
    : write("boot", new ConfigBody().set("boot", `order=${former.join(";")}`));
}
