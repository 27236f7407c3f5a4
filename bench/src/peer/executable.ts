import { readFileSync, statSync } from "node:fs";

/** Go writes a program's module path into its executable. */
const MODULE = "github.com/bpg/terraform-provider-proxmox";

/** Throws unless `path` is an executable of bpg/proxmox. */
export function checkPeer(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw new Error(`--peer: ${path} is not there.`);
  if (!stats.isFile() || !readFileSync(path).includes(MODULE))
    throw new Error(`--peer: ${path} is not the unpacked executable of bpg/proxmox.`);
  if ((stats.mode & 0o111) === 0) throw new Error(`--peer: ${path} may not be run. Use "chmod +x" on it.`);
}
