/** Orders names as people do, `pve2` before `pve10`, and the same in every locale. Proxmox's own order is arbitrary. */
export function compareNames(a: string, b: string): number {
  const padded = (name: string): string => `${name.replace(/\d+/g, (digits) => digits.padStart(20, "0"))} ${name}`;
  return a === b ? 0 : padded(a) < padded(b) ? -1 : 1;
}
