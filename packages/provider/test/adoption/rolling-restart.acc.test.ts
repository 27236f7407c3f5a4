import { readFileSync } from "node:fs";
import { findCli } from "@terramox/acctest";
import { expect, onTestFinished, test } from "vitest";
import { providerConfig, startCluster } from "../support/cluster.js";
import { terraform } from "../support/terraform.js";
import { seedWeb } from "./web-vm.js";

const cli = await findCli();
const example = readFileSync(new URL("../../../../examples/rolling-restart/main.tf", import.meta.url), "utf8");

test.runIf(cli.supports("actions"))("the example restarts one VM at a time, until one fails @simulator", async () => {
  const sim = await startCluster();
  onTestFinished(() => sim.close());
  for (const n of [1, 2, 3]) seedWeb(sim, { name: `web-${n}`, agent: "1" }, 100 + n);
  const tf = await terraform(providerConfig(sim));
  tf.write(example.replace('provider "proxmox" {}', ""));
  await tf.apply();
  expect(sim.requests.writes()).toEqual([]);

  sim.requests.before({ when: "POST */102/status/start" }, () => sim.tasks.fail("qmstart", "no memory"));
  const { stdout } = await tf.apply({ variables: { round: "2" }, error: /no memory/ });
  expect(stdout).toContain("The guest of VM 101 is up");
  const calls = sim.requests.all().map(({ path }) => path.split("/qemu/")[1]);
  const restarts = calls
    .slice(calls.indexOf("101/status/shutdown"))
    .filter((call) => /shutdown|start|agent/.test(call));
  expect([...new Set(restarts)]).toEqual([
    "101/status/shutdown",
    "101/status/start",
    "101/agent/network-get-interfaces",
    "102/status/shutdown",
    "102/status/start",
  ]);
});
