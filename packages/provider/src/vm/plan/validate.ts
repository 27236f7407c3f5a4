import { createDiagnostics, formatPath, isDefined, type Diagnostics } from "@terramox/attribute";
import { parseDrive } from "@terramox/vm-subblocks";
import { createBody } from "../decide/body.js";
import { blockClaims } from "../model/blocks.js";
import type { VmPlan } from "../model/schema.js";

/** The checks that span several blocks, and need nothing but the configuration. */
export function validateVm(config: VmPlan, diagnostics: Diagnostics): void {
  const claims = blockClaims(config);
  for (const [index, [slot, path]] of claims.entries()) {
    const [, other] = claims.slice(0, index).find(([earlier]) => earlier === slot) ?? [];
    if (other === undefined) continue;
    diagnostics.error(
      "Two devices in one slot",
      `${formatPath(other)} and ${formatPath(path)} both take ${slot}.`,
      path,
    );
  }

  if (config.template === true && config.power_state === "running") {
    diagnostics.error("Invalid value", "A template cannot run.", ["power_state"]);
  }

  if (isDefined(config.clone) && config.clone.full === false) {
    for (const name of ["target_datastore", "target_format"] as const) {
      if (!isDefined(config.clone[name])) continue;
      const detail = `A linked clone shares its template's disks, so it takes no ${name}. Remove it, or make a full clone.`;
      diagnostics.error("Impossible linked clone", detail, ["clone", name]);
    }
  }

  if (isDefined(config.delete) && config.delete.length > 0 && !diagnostics.hasErrors)
    checkDeletions(config, config.delete.filter(isDefined), diagnostics);
}

function checkDeletions(plan: VmPlan, keys: readonly string[], diagnostics: Diagnostics): void {
  const { body, origins } = createBody(
    { plan, state: null, ownership: "opt-in", subject: "" },
    undefined,
    createDiagnostics(),
  );
  // A cloud-init drive whose slot is not named goes wherever there is room.
  const written = [...origins].filter(([key]) => parseDrive(key, body.values.get(key))?.kind !== "cloud-init");
  const nics = Object.keys(isDefined(plan.network_device) ? plan.network_device : {});
  const configured = new Map([
    ...written,
    ...blockClaims(plan),
    ...nics.map((slot) => [slot, ["network_device", slot]] as const),
  ]);
  for (const key of keys) {
    const path = configured.get(key);
    if (path !== undefined)
      diagnostics.error("Invalid value", `delete names ${key}, which ${formatPath(path)} configures.`, ["delete"]);
  }
}
