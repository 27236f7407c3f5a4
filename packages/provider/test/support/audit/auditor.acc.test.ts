import { createClient } from "@terramox/pve-client";
import { expect, onTestFinished, test } from "vitest";
import { providerConfig, startCluster } from "../cluster.js";
import { block, terraform } from "../terraform.js";
import { Auditor } from "./auditor.js";

test("@simulator the auditor objects to a destroy during the CLI's apply that its plan did not name", async () => {
  const sim = await startCluster();
  onTestFinished(() => sim.close());
  sim.seed.vm(200, { scsi0: "local-lvm:vm-200-disk-0,size=1G" });
  const audit = new Auditor(sim);
  const tf = audit.watchCli(await terraform(providerConfig(sim)));
  tf.write(block('resource "proxmox_vm" "a"', { node_name: "pve", power_state: "stopped" }));
  const client = createClient({
    endpoint: sim.endpoint,
    credentials: { apiToken: sim.apiToken },
    tls: { ca: sim.caCertificate },
    env: {},
  });
  onTestFinished(() => client.close());
  sim.requests.before({ when: "POST */qemu" }, () => client.vm("pve", 200).destroy());

  await tf.apply();
  expect(audit.take()).toEqual([
    expect.stringContaining("local-lvm:vm-200-disk-0 was freed, which no plan named"),
    expect.stringContaining("Guest 200 was destroyed, which no plan named"),
  ]);
});
