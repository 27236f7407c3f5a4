import { createDiagnostics, isDefined, type Path } from "@terramox/attribute";
import { ConfigBody } from "@terramox/pve-client/config";
import { parseDrive } from "@terramox/vm-subblocks";
import { blockFollowUps, fillBlocks, readBlocks, type BlockName } from "../model/blocks.js";
import { bootDevices, lingering } from "../model/live.js";
import type { VmPlan } from "../model/schema.js";
import { contextOf } from "./body.js";
import { write, type Situation, type Step } from "./step.js";

/** The blocks whose devices have something that a new one would lack: a volume, or a MAC. */
function placeOf(
  plan: VmPlan,
  slot: string,
): ["efi_disk" | "tpm_state"] | ["disk" | "network_device", string] | undefined {
  if (slot === "efidisk0") return isDefined(plan.efi_disk) ? ["efi_disk"] : undefined;
  if (slot === "tpmstate0") return isDefined(plan.tpm_state) ? ["tpm_state"] : undefined;
  const block = slot.startsWith("net") ? "network_device" : "disk";
  const slots = plan[block];
  return isDefined(slots) && isDefined(slots[slot]) ? [block, slot] : undefined;
}

/**
 * Takes back a removal that is still pending, where the configuration has the device again. In the config it looks
 * gone, so it would be made anew: an empty disk in place of the one that the guest is running on.
 */
export function revival(situation: Situation): Step[] {
  const { plan, state, vm } = situation;
  const body = new ConfigBody();
  const origins = new Map<string, Path>();
  for (const [slot, line] of lingering(vm)) {
    const path = placeOf(plan, slot);
    // A device that the state still has was removed by someone else since the plan, and that is not ours to undo.
    if (path === undefined || (state !== null && placeOf(state, slot) !== undefined)) continue;
    const revived = asPlanned(situation, path[0], slot, line);
    if (revived === undefined) continue;
    body.set(slot, revived);
    origins.set(slot, path);
  }

  const order = bootDevices(vm.current).filter(
    (slot) => body.values.has(slot) || bootDevices(vm.config).includes(slot),
  );
  // A configured order is restored by its own phase.
  if (!isDefined(plan.boot_order) && order.some((slot) => body.values.has(slot))) {
    // Proxmox can leave a removed device in the order, and then refuses an order that names it.
    const slots = new Set(
      [...order, ...bootDevices(vm.config)].filter((slot) => slot in vm.config || body.values.has(slot)),
    );
    body.set("boot", `order=${[...slots].join(";")}`);
  }
  return write("revive", body, origins);
}

/** The line with the planned options, unless the plan asks for another volume: of another size, say. */
function asPlanned(situation: Situation, block: BlockName, slot: string, line: string): string | undefined {
  const drive = parseDrive(slot, line);
  if (drive !== undefined && drive.kind !== "disk") return undefined;
  const { plan, vm } = situation;
  const live = { [slot]: line };
  const context = contextOf(situation, { vmId: vm.id, live, diagnostics: createDiagnostics() });
  const body = new ConfigBody();
  fillBlocks([block], plan, readBlocks(live, null, { ...context, ownership: "full" }), body, context);
  const planned = body.values.get(slot) ?? line;
  const isAnother =
    parseDrive(slot, planned)?.file !== drive?.file ||
    blockFollowUps(plan, null, context).some((step) => step.slot === slot) ||
    context.diagnostics.all.some(
      ({ severity, path }) => severity === "error" && path[0] === block && (path.includes(slot) || block !== "disk"),
    );
  return isAnother ? undefined : planned;
}
