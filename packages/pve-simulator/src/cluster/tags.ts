import type { Context } from "../api/route.js";
import { splitList } from "../schema/formats.js";
import { configValue } from "./guest.js";
import { optionProperties } from "./options.js";

type Asker = Pick<Context, "cluster" | "caller">;

/** The tags that are offered to a caller: those listed for users and those in use, and the registered ones to an admin. */
export function allowedTags({ cluster, caller }: Asker): string[] {
  const isAdmin = caller.can("/", "Sys.Modify");
  const { "user-allow": mode = "free", "user-allow-list": list } = optionProperties(cluster, "user-tag-access");
  const registered = splitList(cluster.options.get("registered-tags"));
  const listed = isAdmin || mode !== "none" ? splitList(list) : [];
  const inUse = [...(isAdmin || mode === "free" || mode === "existing" ? cluster.guests.values() : [])]
    .filter(({ vmid }) => isAdmin || caller.can(`/vms/${vmid}`, "VM.Audit"))
    .flatMap((guest) => splitList(configValue(guest, "tags")));
  return [...new Set([...listed, ...inUse, ...registered])]
    .filter((tag) => isAdmin || !registered.includes(tag))
    .sort();
}

/** Whether the caller may add the tag to a guest, or take it off. */
export function mayUseTag(asker: Asker, tag: string): boolean {
  const { cluster, caller } = asker;
  if (caller.can("/", "Sys.Modify")) return true;
  if (splitList(cluster.options.get("registered-tags")).includes(tag)) return false;
  const { "user-allow": mode = "free" } = optionProperties(cluster, "user-tag-access");
  return mode === "free" || allowedTags(asker).includes(tag);
}
