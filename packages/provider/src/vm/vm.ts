import { deepEqual, unknown } from "@terramox/attribute";
import { defineGuest } from "../guest/define/define-guest.js";
import { cloneMoves } from "../guest/disks/clone-moves.js";
import { regenerateHandler, type RegenerateStep } from "./cloud-init/regenerate.js";
import { releaseHandler, type ReleaseStep } from "./cloud-init/release.js";
import { awaitCloudInit } from "./cloud-init/wait.js";
import { buildRequest } from "./config/request.js";
import { checkRootOnly } from "./config/root-only.js";
import { vmWriteHandler } from "./config/write.js";
import { withWorkingStorage } from "./disks/import.js";
import { vmKind } from "./model/kind.js";
import type { VmPlan, VmState } from "./model/schema.js";
import { origin } from "./origin.js";
import { checkSources } from "./preflight.js";
import { stages } from "./stages.js";

export const vm = defineGuest<VmState, VmPlan, RegenerateStep | ReleaseStep>({
  ...vmKind,
  stages,
  handlers: { write: vmWriteHandler, "regenerate-cloud-init": regenerateHandler, "release-cloud-init": releaseHandler },
  buildRequest,
  checkRootOnly,
  extraMoves: cloneMoves,
  completeCreate: withWorkingStorage,
  preflight: checkSources,
  awaitCloudInit,
  origin,

  // Proxmox edits the boot order as devices come and go, and pins the machine version of a Windows guest.
  // In opt-in ownership an omitted setting is null, whatever Proxmox does to it.
  planUpdate: (config, prior, { ownership, changed, changesBootDevices }) => ({
    ...((changed.includes("smbios") || !deepEqual(config.delete, prior.delete)) && { smbios_uuid: unknown }),
    ...(ownership === "full" &&
      config.boot_order === null && { boot_order: changesBootDevices ? unknown : prior.boot_order }),
    ...(ownership === "full" &&
      config.machine === null && { machine: changed.includes("operating_system") ? unknown : prior.machine }),
  }),
});
