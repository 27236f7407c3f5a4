import type { Simulator } from "@terramox/pve-simulator";

/** What a release's apply left on the cluster. */
export interface Snapshot {
  readonly vms: { vmid: number; node: string; pool?: string; running: boolean; file: string }[];
  readonly files: { volid: string; size: number; ctime: number }[];
}

export async function takeSnapshot(sim: Simulator, volids: readonly string[]): Promise<Snapshot> {
  const vms = sim.vms.ids().map((vmid) => {
    const { node, pool, status, file } = sim.vms.get(vmid);
    return { vmid, node, pool, running: status === "running", file };
  });
  const listed = (await sim.api("GET", "/nodes/pve/storage/local/content")) as Snapshot["files"];
  const files = listed.filter(({ volid }) => volids.includes(volid));
  return { vms, files: files.map(({ volid, size, ctime }) => ({ volid, size, ctime })) };
}
