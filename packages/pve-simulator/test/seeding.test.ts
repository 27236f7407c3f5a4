import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../src/index.js";

async function start() {
  const sim = await startSimulator({ speed: Infinity });
  onTestFinished(() => sim.close());
  return sim;
}

test("a template has its own size, though a larger linked clone was seeded first", async () => {
  const sim = await start();
  sim.seed.vm(105, { scsi0: "tank:base-900-disk-0/vm-105-disk-0,size=20G" });
  sim.seed.vm(900, { scsi0: "tank:base-900-disk-0,size=2G", template: 1 });
  expect([900, 105].map((id) => sim.vms.get(id).disks.scsi0.size / 1024 ** 3)).toEqual([2, 20]);
});

test("a drive that no simulated storage can hold stays in the config, with no volume", async () => {
  const sim = await start();
  const sata1 = "san:0.0.1.scsi-36001405abcdef,size=100G";
  sim.seed.vm(100, { sata1 });
  expect(sim.vms.get(100)).toMatchObject({ config: { sata1 } });
  expect(sim.vms.get(100).disks).toEqual({});
});
