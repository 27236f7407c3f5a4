import { isDefined, isUnknown, type Unknown } from "@terramox/attribute";
import type { VmPlan } from "./schema.js";

/**
 * What a plan asks for. A value that is unknown only because Proxmox will choose it asks for nothing and becomes null,
 * and write-only values, which no plan holds, come from the configuration.
 */
export function toWanted(plan: VmPlan, config: VmPlan): VmPlan {
  const wanted = dropComputed(plan, config) as VmPlan;
  const { initialization } = wanted;
  const configured = isDefined(config.initialization) ? config.initialization.user_account : null;
  if (!isDefined(initialization) || !isDefined(initialization.user_account) || !isDefined(configured)) return wanted;
  const user_account = { ...initialization.user_account, password_wo: configured.password_wo };
  return { ...wanted, initialization: { ...initialization, user_account } };
}

function dropComputed(plan: unknown, config: unknown): unknown {
  if (isUnknown(plan)) return isUnknown(config) ? plan : null;
  if (typeof plan !== "object" || plan === null || Array.isArray(plan)) return plan;
  const child = (name: string): unknown =>
    typeof config === "object" && config !== null ? Reflect.get(config, name) : null;
  return Object.fromEntries(Object.entries(plan).map(([name, value]) => [name, dropComputed(value, child(name))]));
}

type Volume = Readonly<Record<"existing_volume" | "volume_id", string | Unknown | null>>;

/** The disks of a plan or a state by slot, the EFI disk and the TPM's state too. */
export function volumesOf({ disk, efi_disk, tpm_state }: VmPlan): (readonly [slot: string, volume: Volume])[] {
  const slots = Object.entries({ ...(isDefined(disk) ? disk : {}), efidisk0: efi_disk, tpmstate0: tpm_state });
  return slots.flatMap(([slot, volume]) => (isDefined(volume) ? [[slot, volume] as const] : []));
}

/** The volumes that a plan attaches by name. */
export function namedVolumes(plan: VmPlan): string[] {
  return volumesOf(plan).flatMap(([, { existing_volume }]) => (isDefined(existing_volume) ? existing_volume : []));
}

/** A VM that may have no ID yet, as a message names it. */
export function subjectOf({ id, name }: VmPlan): string {
  return isDefined(id) ? `VM ${id}` : isDefined(name) ? `VM ${name}` : "the new VM";
}
