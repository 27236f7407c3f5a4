import { createDiagnostics, isDefined, isWhollyKnown, type Path } from "@terramox/attribute";
import { isProviderError, ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { ifReadable } from "../../../connection/operation.js";
import { readingOnce } from "../../../connection/read-once.js";
import { forgetStorages } from "../../../storage/load.js";
import { createRequest } from "../../config/request.js";
import type { GuestType } from "../../define/define-guest.js";
import { guestsNamed } from "../../find/by-name.js";
import type { CloneSource, GuestPlan } from "../../model/attributes.js";
import type { GuestOperation } from "../../model/kind.js";
import { nameOf } from "../../model/live.js";
import { resolveUnknowns } from "../../model/wanted.js";
import type { Change } from "../../run/situation.js";
import { FIND_MISSING } from "./missing.js";
import { referencesOf, type Reference } from "./references.js";

type Operation = GuestOperation<GuestType>;

const MAY_BE_MADE =
  "That is as far as these credentials can see. Unless something makes or changes it before this resource is applied, the apply will fail. If another resource does, refer to that one.";

/**
 * Holds a new or changed guest against the cluster. What is certain to be refused is an error, and what is missing but
 * may yet be made, as by another provider, is a warning. What cannot be read passes, and is left to the apply.
 */
export async function checkCluster(operation: Operation, change: Change, config: GuestPlan): Promise<void> {
  const found = createDiagnostics();
  await check({ ...operation, client: readingOnce(operation.client), diagnostics: found }, change, config);
  // The shared reads may be as old as a long apply, so a refusal needs fresh ones.
  if (found.hasErrors) return check(operation, change, config);
  for (const { summary, detail, path } of found.all) operation.diagnostics.warning(summary, detail, path);
}

async function check(operation: Operation, change: Change, config: GuestPlan): Promise<void> {
  const { plan, state } = change;
  const node = plan.current_node;
  if (!isDefined(node)) return checkUnseenClone(operation, change);
  const isNewNode = node !== state?.current_node;
  if (isNewNode && !(await isUsable(operation, node))) return;

  const planned = resolveUnknowns(plan);
  const references = referencesOf(config, state, state !== null && isNewNode);
  const present = await Promise.all(references.map((reference) => isPresent(operation, reference, node)));
  if (references.every(({ type }, index) => type !== "file" || present[index]))
    await reporting(operation, operation.kind.preflight?.(operation, planned, state));

  if (state !== null || !isDefined(plan.clone)) return;
  const isSettled = planned.clone && isWhollyKnown(plan.clone) && (await hasSource(operation, planned.clone));
  // Choosing how a guest is made reads and refuses, and makes nothing yet.
  if (isSettled) await reporting(operation, operation.kind.origin(operation, change, planned));
  else checkUnseenClone(operation, change);
}

/**
 * Just before a clone is made: throws for a storage or a file that is still missing. Proxmox would notice only after
 * the whole copy. A bridge passes, since one that Proxmox does not list can work.
 */
export async function requireReferences(operation: Operation, config: GuestPlan, node: string): Promise<void> {
  for (const { type, name, path } of referencesOf(config, null, false)) {
    if (type === "bridge" || type === "pool" || isPlanned(operation, type, name)) continue;
    if (!(await FIND_MISSING[type]({ ...operation, client: readingOnce(operation.client) }, name, node))) continue;
    // Another provider may have made it since the shared lists were read.
    forgetStorages(operation);
    const summary = await FIND_MISSING[type](operation, name, node);
    if (summary)
      throw new ProviderError(summary, {
        detail: "That is as far as these credentials can see. Nothing was made.",
        path,
      });
  }
}

function isPlanned({ directory }: Operation, type: Reference["type"], name: string): boolean {
  return (type === "file" || type === "pool") && directory.planned.has(type, name.replace(/(?<=\.ova)\/.*/, ""));
}

async function isUsable({ client, signal, diagnostics }: Operation, name: string): Promise<boolean> {
  const nodes = await ifReadable(client.cluster.nodes({ signal }));
  const node = nodes?.find((each) => each.name === name);
  if (nodes !== undefined && node === undefined) {
    const names = nodes.map((each) => each.name).sort();
    diagnostics.error(`There is no node ${name}`, `The cluster has ${names.join(", ")}.`, ["node_name"]);
  } else if (node?.status === "offline") {
    diagnostics.warning(`Node ${name} is offline`, "Unless it is back by then, the apply will fail.", ["node_name"]);
  }
  return node !== undefined && node.status !== "offline";
}

/** False also for what this run is yet to make or change. */
async function isPresent(operation: Operation, { type, name, path }: Reference, node: string): Promise<boolean> {
  if (isPlanned(operation, type, name)) return false;
  return warnIfMissing(operation, await FIND_MISSING[type](operation, name, node), path);
}

async function hasSource(operation: Operation, clone: CloneSource): Promise<boolean> {
  const { kind, directory, signal } = operation;
  const { source_vm_id: id, source_vm_name, source_node_name } = clone;
  const name = source_vm_name ?? "";
  if (directory.planned.has("guest", id ?? name)) return false;
  if (id !== null) {
    // Each write drops the cluster's list, and an apply plans each clone again.
    if (directory.lastNode.has(id)) return true;
    const isListed = (await ifReadable(directory.guests(signal)))?.has(id);
    const summary = isListed ? undefined : `There is no ${nameOf({ kind, id })} to clone`;
    return isListed !== undefined && warnIfMissing(operation, summary, ["clone", "source_vm_id"]);
  }
  // It throws if the source may be on a node that does not answer.
  const named = await guestsNamed(operation, name, source_node_name).catch(() => undefined);
  if (named === undefined || named.some(({ vmid }) => directory.planned.has("guest", vmid))) return false;
  const summary = named.length > 0 ? undefined : `No ${kind.noun} is named ${name}`;
  return warnIfMissing(operation, summary, ["clone", "source_vm_name"]);
}

function warnIfMissing({ diagnostics }: Operation, summary: string | undefined, path: Path): boolean {
  if (summary !== undefined) diagnostics.warning(summary, MAY_BE_MADE, path);
  return summary === undefined;
}

/** All that can be told of a clone without its source is whether what it may be sent needs root. */
function checkUnseenClone({ kind, diagnostics }: Operation, change: Change): void {
  if (change.state !== null || change.ownership === "full") return;
  kind.checkRootOnly(change, createRequest(change, undefined, createDiagnostics()), undefined, diagnostics);
}

/** Reports what a step of the apply would refuse. A volume that it misses may be one that another resource makes. */
async function reporting({ diagnostics }: Operation, attempt: Promise<unknown> | undefined): Promise<void> {
  try {
    await attempt;
  } catch (thrown) {
    for (const error of thrown instanceof AggregateError ? (thrown.errors as unknown[]) : [thrown]) {
      if (isPveError(error) && error.code !== "aborted") continue;
      if (!isProviderError(error)) throw error;
      const isOpen = error.path.at(-1) === "existing_volume";
      diagnostics[isOpen ? "warning" : "error"](error.summary, error.detail, error.path);
    }
  }
}
