import { randomUUID } from "node:crypto";
import { withMark } from "@terramox/vm-subblocks/container";
import type { GuestType, Origin } from "../guest/define/define-guest.js";
import { blankOrigin } from "../guest/lifecycle/blank.js";
import { cloneOrigin } from "../guest/lifecycle/clone.js";
import type { GuestOperation } from "../guest/model/kind.js";
import type { Change, Request } from "../guest/run/situation.js";
import type { ContainerState } from "./schema.js";

/** A container bears its mark from the request that makes it, so a lost answer leaves no doubt whose it is. */
export async function origin(
  operation: GuestOperation<GuestType>,
  change: Change,
  planned: ContainerState,
): Promise<Origin> {
  const mark = randomUUID();
  const markFor = (): Promise<string> => Promise.resolve(mark);
  const { clone, name } = planned;
  const made = clone
    ? await cloneOrigin(operation, change, planned, { clone, name: name ?? undefined, markFor })
    : blankOrigin(operation, change, planned, {
        complete,
        addMark: (body) => void body.set("description", withMark(body.values.get("description"), mark) ?? ""),
      });
  return { ...made, markFor, known: { ...made.known, mark } };
}

/** Proxmox supplies a root itself, but only to a container without mount points. */
function complete({ body, origins }: Request): void {
  const hasMountPoints = [...body.values.keys()].some((key) => /^mp\d/.test(key));
  if (hasMountPoints && !body.values.has("rootfs")) body.set("rootfs", "local:4");
  if (!hasMountPoints) origins.set("storage", ["rootfs", "datastore_id"]);
}
