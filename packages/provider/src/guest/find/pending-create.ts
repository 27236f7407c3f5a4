import { isPveError, type TaskStatus } from "@terramox/pve-client";
import type { VmConfig } from "@terramox/pve-client/config";
import type { GuestKind, GuestOperation } from "../model/kind.js";
import { nameOf, type Reading } from "../model/live.js";
import type { PendingCreate } from "../model/private-state.js";
import { findGuest } from "./find.js";

const hasSucceeded = ({ exitStatus = "" }: TaskStatus): boolean => /^(OK|WARNINGS)/.test(exitStatus);

/** Whether a config is locked by the task that makes the guest, or that was to. */
export const isStub = ({ config }: Reading): boolean => config.lock === "create" || config.lock === "clone";

export const bearsMark = ({ config }: Reading, mark: string): boolean =>
  Object.values(config).some((text) => text?.includes(mark));

/** The guest that a request has made, "unfinished" while that cannot be told yet, or undefined if it has made none. */
export async function findCreated(
  operation: GuestOperation,
  id: number,
  pending: PendingCreate,
): Promise<Reading | "unfinished" | undefined> {
  const { task: upid, request, mark, ...fingerprint } = pending;
  const task = upid === undefined ? undefined : await statusOf(operation, upid);
  const guest = await findGuest(operation, id);
  if (task?.isRunning) return "unfinished";
  if (guest === undefined) return undefined;

  const hasFailed = task !== undefined && !hasSucceeded(task);
  if (isStub(guest)) {
    if (!hasFailed) return "unfinished";
    if (operation.directory.isFirstMention(`stub ${id}`))
      operation.diagnostics.warning(`A failed create has left ${nameOf(guest)} behind`, howToRemove(guest));
    return undefined;
  }
  const { kind, config } = guest;
  if (mark !== undefined && bearsMark(guest, mark)) return guest;

  // The rest of a fingerprint comes from the configuration, which someone else may have too.
  const seen: Partial<VmConfig> = { ...config, devices: devicesIn(Object.keys(config)) };
  const isAlike = mark === undefined && Object.entries(fingerprint).every(([key, text]) => (seen[key] ?? "") === text);
  const hasOurTask =
    (upid ?? request) === undefined ? isAlike : !hasFailed && (await isMadeByUs(operation, guest, upid, request));
  if (isAlike && hasOurTask) return guest;
  // Someone may have edited our guest since, so one sign is enough to name it.
  if ((isAlike || hasOurTask) && operation.directory.isFirstMention(`lookalike ${id}`)) {
    const lack = mark === undefined ? "its config is not what was asked for" : "it lacks that request's mark";
    const doubt = isAlike ? "Proxmox's tasks do not show it to be that one" : lack;
    const detail = `It may be the ${kind.noun} whose create was cut short, but ${doubt}. It was left as it is. If no other workspace or person has made it, import it or remove it with "${kind.command} destroy ${id}" on ${guest.node}.`;
    operation.diagnostics.warning(`${nameOf(guest)} is taken for someone else's`, detail);
  }
  return undefined;
}

export function howToRemove({
  kind,
  id,
  node,
}: {
  readonly kind: GuestKind;
  readonly id: number;
  readonly node?: string;
}): string {
  const { command, noun } = kind;
  return `A locked ${noun} whose task has died stays in no state. If no task is running for it, remove it on ${node || "its node"} with "${command} unlock ${id}" and "${command} destroy ${id} --destroy-unreferenced-disks 1". That option frees every volume that bears the ID, so leave it out if one was there before.`;
}

/** The slots of a config's disks and network cards, as a fingerprint holds them. */
export function devicesIn(keys: Iterable<string>): string {
  return [...keys]
    .filter((key) => /^(ide|sata|scsi|virtio|mp|net)\d+$/.test(key))
    .sort()
    .join();
}

/**
 * Whether a task of ours has made a guest, and none has destroyed one under that ID since. Without a `upid`, the task is
 * looked for where the `request` went: to a node, or for a clone to `node/source`, under which Proxmox files it.
 */
async function isMadeByUs(
  operation: GuestOperation,
  guest: Reading,
  upid: string | undefined,
  request: string | undefined,
): Promise<boolean> {
  const { kind, client, signal } = operation;
  const tasksOn = (node: string, vmid: number, type: string) => client.node(node).tasks({ vmid, type, signal });
  let made = upid;
  if (made === undefined) {
    const [node = "", source] = (request ?? "").split("/");
    const tasks = await (source === undefined
      ? tasksOn(node, guest.id, kind.tasks.create)
      : tasksOn(node, Number(source), kind.tasks.clone));
    made = tasks.find((task) => task.user === client.caller && (task.isRunning || hasSucceeded(task)))?.upid;
    if (made === undefined) return false;
  }
  const nodes = new Set([made.split(":")[1] ?? guest.node, guest.node]);
  const destroys = await Promise.all([...nodes].map((node) => tasksOn(node, guest.id, kind.tasks.destroy)));
  return !destroys.flat().some((task) => hasSucceeded(task) && orderOf(task.upid) > orderOf(made));
}

/** A task's start in seconds, then its process's start in ticks and its process ID. Each is in hexadecimal. */
function orderOf(upid: string): string {
  const [, , pid = "", ticks = "", seconds = ""] = upid.split(":");
  return [seconds, ticks, pid].map((digits) => digits.padStart(16, "0")).join();
}

/** Undefined for a task that Proxmox has forgotten. */
export function statusOf({ client, signal }: GuestOperation, upid: string): Promise<TaskStatus | undefined> {
  return client
    .task(upid)
    .status({ signal })
    .catch((error: unknown) => {
      if (!isPveError(error, "not_found", "invalid_parameter")) throw error;
      return undefined;
    });
}
