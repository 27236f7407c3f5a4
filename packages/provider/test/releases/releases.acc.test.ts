import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { providerConfig, startCluster } from "../support/cluster.js";
import { terraform } from "../support/terraform.js";
import type { Snapshot } from "./snapshot.js";

const fixtures = join(import.meta.dirname, "fixtures");

test.for(readdirSync(fixtures))("a state from %s opens with an empty plan @simulator", async (version) => {
  const read = (name: string) => readFileSync(join(fixtures, version, name), "utf8");
  const sim = await startCluster();
  onTestFinished(() => sim.close());
  const { vms, files }: Snapshot = JSON.parse(read("cluster.json"));
  for (const { volid, size, ctime } of files) {
    // The provider knows its own file by its size and time.
    const now = vi.spyOn(sim.clock, "now").mockReturnValue(ctime * 1000);
    sim.seed.file(volid, size);
    now.mockRestore();
  }
  for (const { vmid, file, ...placement } of vms) sim.seed.vm(vmid, file, placement);

  const tf = await terraform(providerConfig(sim), { launched: true });
  tf.write({ "main.tf": read("main.tf"), "terraform.tfstate": read("state.json") });
  await tf.expectEmptyPlan({ warning: [] });
  expect(sim.requests.writes()).toEqual([]);
});
