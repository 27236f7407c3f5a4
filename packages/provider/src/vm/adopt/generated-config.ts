import type { KnownConfig } from "@terramox/attribute";
import type { VmAttributes, VmState } from "../model/schema.js";

type Volume = Pick<NonNullable<VmState["tpm_state"]>, "existing_volume" | "format">;

/**
 * Takes out of a VM's configuration what nobody would have written. All of it is left as found when omitted, so the
 * plan stays empty. The ID, the MAC addresses, the sizes and the boot order stay: a rebuilt VM would need them.
 */
export function tidyConfig(config: KnownConfig<VmAttributes>): KnownConfig<VmAttributes> {
  const { disk, efi_disk, tpm_state, smbios } = config;
  return {
    ...config,
    // Written down, it would undo every later start or shutdown by hand.
    power_state: null,
    smbios: smbios && { ...smbios, uuid: null },
    disk:
      disk &&
      Object.fromEntries(
        Object.entries(disk).map(([slot, drive]) => [
          slot,
          { ...tidyVolume(drive), size: drive.existing_volume === null ? drive.size : null },
        ]),
      ),
    efi_disk: efi_disk && { ...tidyVolume(efi_disk), ms_cert: null },
    tpm_state: tpm_state && tidyVolume(tpm_state),
  };
}

/** A volume that exists already tells its own storage and format, and every storage makes raw ones unasked. */
function tidyVolume<V extends Volume>(volume: V): V {
  const told = volume.existing_volume !== null && { datastore_id: null, format: null };
  return { ...volume, format: volume.format === "raw" ? null : volume.format, ...told };
}
