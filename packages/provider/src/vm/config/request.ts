import { isDefined } from "@terramox/attribute";
import type { ConfigBody, VmConfig } from "@terramox/pve-client/config";
import { parseDrive, splitMark } from "@terramox/vm-subblocks";
import { updateRequest } from "../../guest/config/request.js";
import { checkDisks } from "../../guest/disks/checks.js";
import { drivesOf } from "../../guest/model/live.js";
import { migrationTarget, type Request, type Situation } from "../../guest/run/situation.js";
import { keepLeavingDrive, warnOfTwoSources, withFormerDrive } from "../cloud-init/drive.js";
import type { VmSituation } from "../model/schema.js";
import { checkRootOnly } from "./root-only.js";
import { checkStartable } from "./startable.js";

/** The main request. The boot order has a phase of its own. */
export function buildRequest(situation: VmSituation): Request {
  const { plan, guest, progress } = situation;
  const request = updateRequest({ ...situation, plan: withFormerDrive(situation) }, ["boot_order"]);
  const { body } = request;
  keepLeavingDrive(guest, body);
  removeMark(guest.config, body);
  // The create request has sent the password, and Proxmox does not show it.
  if (progress.hasDone("create") && !isDefined(plan.clone)) body.omit("cipassword");
  // Proxmox holds a new memory size against the balloon in effect, unless the request has one.
  const isBalloonLeaving = guest.config.balloon === "0" && guest.current.balloon !== "0";
  if (body.values.has("memory") && isBalloonLeaving && !body.deletes.has("balloon"))
    body.set("balloon", body.values.get("balloon") ?? 0);

  checkDisks(situation, request);
  checkRootOnly(situation, request, guest.config, situation.diagnostics);
  checkStartable(situation, request);
  warnOfTwoSources(situation, body);
  return request;
}

/** A clone that has been seen is known by what Proxmox generated for it. */
function removeMark({ description }: VmConfig, body: ConfigBody): void {
  const { notes, mark } = splitMark(description);
  if (mark === undefined || body.values.has("description") || body.deletes.has("description")) return;
  if (notes === "") body.appendDelete("description");
  else body.set("description", notes);
}

/** Adds what only a VM must be rid of before the main request. */
export function addEarlyRemovals(situation: Situation, early: ConfigBody): void {
  const { guest } = situation;
  const { body } = situation.request();
  // Proxmox holds a new memory size against the old balloon, even in the request that deletes it.
  if (body.deletes.has("balloon") && body.values.has("memory")) early.appendDelete("balloon");
  if (migrationTarget(situation) === undefined) return;
  // An ISO of this node would keep the VM here.
  for (const [slot, { kind, file }] of drivesOf(guest)) {
    const next = parseDrive(slot, body.values.get(slot));
    if (kind !== "cdrom" || next?.kind !== "cdrom" || next.file === file || file === "none") continue;
    early.set(slot, guest.config[slot]?.replace(file, "none") ?? "none,media=cdrom");
  }
}
