import { randomUUID } from "node:crypto";
import { CONFIG_KEYS, qemuFormat, type ConfigBody } from "@terramox/pve-client/config";
import { withMark } from "@terramox/vm-subblocks";
import { ifReadable } from "../connection/operation.js";
import type { GuestType, Origin } from "../guest/define/define-guest.js";
import { blankOrigin } from "../guest/lifecycle/blank.js";
import { cloneOrigin } from "../guest/lifecycle/clone.js";
import type { GuestOperation } from "../guest/model/kind.js";
import type { Change } from "../guest/run/situation.js";
import type { VmPlan, VmState } from "./model/schema.js";

/** Keys that Proxmox stores exactly as they were sent. */
const TELLING_KEYS = ["name", "cores", "sockets", "memory", "ostype", "bios", "scsihw", "cpu", "ciuser", "ipconfig0"];

/** A VM bears a mark from the request that makes it, if the credentials may set one. */
export async function origin(
  operation: GuestOperation<GuestType>,
  change: Change<VmState, VmPlan>,
  planned: VmState,
): Promise<Origin> {
  const { directory, signal } = operation;
  const { clone, pool_id, smbios } = planned;
  const mark = randomUUID();

  async function markIfHeld(privilege: string, id: number): Promise<string | undefined> {
    for (const path of [...(pool_id ? [`/pool/${pool_id}`] : []), `/vms/${id}`])
      if ((await ifReadable(directory.privileges(path, signal)))?.has(privilege)) return mark;
    return undefined;
  }

  if (!clone) {
    const blank = blankOrigin(operation, change, planned, { tellingKeys: TELLING_KEYS, addMark: setUuid });
    return smbios?.uuid ? blank : { ...blank, markFor: (id) => markIfHeld("VM.Config.HWType", id) };
  }
  const name = planned.name || undefined;
  return cloneOrigin(operation, change, planned, {
    clone,
    name,
    // The main request takes the mark out again, and for that it must be able to write the notes.
    markFor: async (id, { description }) =>
      (withMark(description, mark) ?? "").length > CONFIG_KEYS.description.maxLength
        ? undefined
        : markIfHeld("VM.Config.Options", id),
    // A copy keeps the `meta` of its source, and Proxmox names it after the source unless it is given a name.
    fingerprint: (config, sourceId) => ({
      name: name ?? `Copy-of-VM-${config.name ?? sourceId}`,
      meta: config.meta ?? "",
    }),
  });
}

/** A blank VM's mark is the SMBIOS UUID, which Proxmox would otherwise generate. */
function setUuid(body: ConfigBody, uuid: string): void {
  const parts = qemuFormat.parseProperties("smbios1", body.values.get("smbios1")).set("uuid", uuid);
  body.set("smbios1", qemuFormat.formatProperties("smbios1", parts));
}
