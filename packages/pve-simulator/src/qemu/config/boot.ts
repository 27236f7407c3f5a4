import { splitList } from "../../schema/formats.js";
import { driveOrBlank, isCdrom } from "../drives/drive.js";
import { busKeys, isDriveKey, netKeys } from "../schema/slots.js";
import { propertiesOf, type Values } from "./values.js";

/** The devices in `order=`. */
export function bootOrderOf(boot: string | undefined): string[] {
  return splitList(propertiesOf("boot", boot).order);
}

export function printBootOrder(devices: readonly string[]): string {
  return devices.length === 0 ? "" : `order=${devices.join(";")}`;
}

/** The first disk, the first CD-ROM (a cloud-init drive counts as one) and the first NIC. */
export function defaultBootOrder(values: Values): string[] {
  const drives = busKeys.filter((key) => key in values).map((key) => [key, driveOrBlank(key, values[key])] as const);
  return [
    drives.find(([, drive]) => !isCdrom(drive))?.[0],
    drives.find(([, drive]) => isCdrom(drive))?.[0],
    netKeys.find((key) => values[key] !== undefined),
  ].filter((key) => key !== undefined);
}

/** The drives that the VM boots from, by `order=` or by the older `bootdisk`. */
export function bootDisksOf({ boot, bootdisk }: Values): string[] {
  const { legacy, order } = propertiesOf("boot", boot);
  if (boot === undefined || legacy !== undefined) return bootdisk === undefined ? [] : [bootdisk];
  return splitList(order).filter(isDriveKey);
}
