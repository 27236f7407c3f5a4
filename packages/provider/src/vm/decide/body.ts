import { isDefined, type Diagnostics, type Path } from "@terramox/attribute";
import { ConfigBody, parseProperties, propertySpec, type VmConfig } from "@terramox/pve-client/config";
import { createContext, type BlockContext } from "@terramox/vm-subblocks";
import { BLOCK_NAMES, blockClaims, fillBlocks } from "../model/blocks.js";
import { withTrueSizes } from "../model/live.js";
import { checkBody } from "./checks.js";
import { reviveDrive, withFormerDrive } from "./cloud-init-drive.js";
import type { Change, Situation } from "./step.js";

/** These have a phase of their own. */
const LATE = new Set(["boot_order", "protection", "template"]);
const MAIN_BLOCKS = BLOCK_NAMES.filter((name) => !LATE.has(name));

export interface PlannedBody {
  readonly body: ConfigBody;
  readonly origins: ReadonlyMap<string, Path>;
}

export function contextOf(change: Change, overrides: Partial<BlockContext>): BlockContext {
  const { ownership, subject, plan } = change;
  // The cloud-init drive's own slot is no obstacle to it.
  const claims = blockClaims(plan).filter(([, [block]]) => block !== "initialization");
  const deleted = isDefined(plan.delete) ? plan.delete.filter(isDefined) : [];
  return createContext({
    ownership,
    subject,
    claimedSlots: new Set([...claims.map(([slot]) => slot), ...deleted]),
    ...overrides,
  });
}

export function liveContext(situation: Situation): BlockContext {
  const { vm, diagnostics, progress } = situation;
  return contextOf(situation, { vmId: vm.id, live: withTrueSizes(vm), isWritten: progress.isWritten, diagnostics });
}

/** The request that creates a VM. With `live` undefined, all that a clone may be sent. */
export function createBody(change: Change, live: VmConfig | undefined, diagnostics: Diagnostics): PlannedBody {
  const context = contextOf(change, { live, diagnostics });
  const body = new ConfigBody();
  fillBlocks([...MAIN_BLOCKS, "boot_order"], change.plan, null, body, context);
  return { body, origins: context.origins };
}

/** Every key that the change has still to set or delete. */
export function updateBody(situation: Situation): PlannedBody {
  const { plan, state, vm, progress } = situation;
  const context = liveContext(situation);
  const body = new ConfigBody();
  fillBlocks(MAIN_BLOCKS, withFormerDrive(situation), state, body, context);
  reviveDrive(vm, body);

  for (const key of isDefined(plan.delete) ? plan.delete.filter(isDefined) : []) {
    if (vm.config[key] === undefined || state?.delete?.includes(key) || body.values.has(key)) continue;
    body.appendDelete(key);
    context.origins.set(key, ["delete"]);
  }
  if (progress.sentPassword) body.omit("cipassword");
  for (const [key, text] of body.values) body.set(key, asRunning(key, text, vm.current[key]));
  // Proxmox holds a new memory size against the balloon in effect, unless the request has one.
  if (
    body.values.has("memory") &&
    vm.config.balloon === "0" &&
    vm.current.balloon !== "0" &&
    !body.deletes.has("balloon")
  ) {
    body.set("balloon", body.values.get("balloon") ?? 0);
  }

  checkBody(situation, body, context.origins);
  return { body, origins: context.origins };
}

/** Proxmox drops a pending change only when it is sent the very text that is in effect. */
function asRunning(key: string, text: string, running: string | undefined): string {
  if (running === undefined || propertySpec(key)?.properties === undefined) return text;
  const [wanted, actual] = [parseProperties(key, text), parseProperties(key, running)];
  return wanted.size === actual.size && [...wanted].every(([name, value]) => actual.get(name) === value)
    ? running
    : text;
}
