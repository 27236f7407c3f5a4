import { join } from "node:path";
import { createWorkspace, type Files, type ProviderSource, type Workspace } from "@terramox/acctest";
import { startSimulator, type Simulator } from "@terramox/pve-simulator";
import type { Bench } from "../row.js";
import { ADDRESS } from "./programs.js";

export const NODES = ["pve", "pve2", "pve3"] as const;

/** A cluster whose clock jumps over every wait until `goLive`, so that filling it is quick. */
export async function startCluster({ defer }: Bench): Promise<Simulator> {
  const sim = await startSimulator({ speed: Infinity });
  defer(() => sim.close());
  return sim;
}

/** From now on the clock is real, and calls cost what they do on a real host. */
export function goLive(sim: Simulator): void {
  sim.clock.speed = 1;
  sim.timing.costs = 1;
  sim.requests.clear();
}

export function providerBlock(sim: Simulator): Record<string, string> {
  return { endpoint: sim.endpoint, api_token: sim.apiToken, ca_certificate: sim.caCertificate };
}

/** All launches of a run share one cache folder, as those of one user do. */
export function cacheOf({ scratch }: Bench): { XDG_CACHE_HOME: string } {
  return { XDG_CACHE_HOME: join(scratch, ".cache") };
}

/** A configuration for the provider and this cluster, which lasts until the row ends. */
export async function openWorkspace(
  bench: Bench,
  sim: Simulator,
  source: ProviderSource,
  files: Files,
): Promise<Workspace> {
  const workspace = await createWorkspace({
    cli: bench.cli,
    providers: { [ADDRESS]: source },
    env: cacheOf(bench),
    files: { ...files, "provider.tf.json": JSON.stringify({ provider: { proxmox: providerBlock(sim) } }) },
  });
  bench.defer(() => workspace.close());
  return workspace;
}

/** `plan` as a user runs it, with no plan file. Throws if it finds a change. */
export async function planNothing(workspace: Workspace): Promise<void> {
  const { exitCode, stdout } = await workspace.run(["plan", "-detailed-exitcode"]);
  if (exitCode !== 0) throw new Error(`The plan should have been empty:\n${stdout}`);
}
