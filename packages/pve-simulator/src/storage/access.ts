import type { Context } from "../api/route.js";
import { fail } from "../core/errors.js";
import { splitVolid, type ContentType } from "./volume.js";

/** Refuses a caller who may not use a volume. A VM's own volumes are open to whoever may configure `vmid`. */
export function checkVolumeAccess(
  { cluster, caller }: Pick<Context, "cluster" | "caller">,
  volid: string,
  vmid?: number,
  type?: ContentType,
): void {
  if (!splitVolid(volid)) {
    if (caller.isRoot) return;
    fail("Only root can pass arbitrary filesystem paths. at /usr/share/perl5/PVE/Storage.pm line 651.");
  }
  const { storage, content, owner } = cluster.storages.parse(volid);
  const path = `/storage/${storage}`;
  if (type !== undefined && content !== type)
    fail(`unable to use volume ${volid} - content type needs to be '${type}'`);
  if (caller.can(path, "Datastore.Allocate") || (owner !== undefined && owner === vmid)) return;
  if (content === "iso" || content === "vztmpl" || content === "import") {
    return caller.requireAny(path, "Datastore.AllocateSpace", "Datastore.Audit");
  }
  if (owner === undefined) fail(`missing privileges to access ${volid}`);
  caller.require(path, "Datastore.Audit");
  caller.require(`/vms/${owner}`, "VM.Config.Disk");
}
