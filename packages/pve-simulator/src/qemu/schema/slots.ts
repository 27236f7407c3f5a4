/** `scsi0`, `scsi1` and so on. */
export function slots(family: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => family + index);
}

/** `scsi` for `scsi12`. A key without a number is its own family. */
export function familyOf(key: string): string {
  return key.replace(/\d+$/, "");
}

/** In the order in which Proxmox walks them. */
export const busKeys = [...slots("ide", 4), ...slots("scsi", 31), ...slots("virtio", 16), ...slots("sata", 6)];
export const driveKeys = [...busKeys, "efidisk0", "tpmstate0"];
export const unusedKeys = slots("unused", 256);
export const netKeys = slots("net", 32);
export const usbKeys = slots("usb", 14);
export const pciKeys = slots("hostpci", 16);

const drives = new Set(driveKeys);

/** Whether the key is a slot that a drive is attached to, which `unusedN` is not. */
export const isDriveKey = (key: string): boolean => drives.has(key);
export const isUnusedKey = (key: string): boolean => familyOf(key) === "unused";
export const isNetKey = (key: string): boolean => familyOf(key) === "net";
