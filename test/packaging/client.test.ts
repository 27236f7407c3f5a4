import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../../packages/pve-simulator/src/index.js";
import { outside, tarballs } from "./support.js";

const user = outside();

test("pve-client, installed alone, runs its README's script against the simulator", async () => {
  await user.install(tarballs("pve-client"));
  expect(readdirSync(join(user.directory, "node_modules/@terramox"))).toEqual(["pve-client"]);
  const readme = readFileSync(join(user.directory, "node_modules/@terramox/pve-client/README.md"), "utf8");
  user.write({ "clone.js": /```js\n([^]*?)```/.exec(readme)![1]! });

  const sim = await startSimulator();
  onTestFinished(() => sim.close());
  sim.seed.vm(9000, { template: "1", net0: "virtio=BC:24:11:00:00:01,bridge=vmbr0" });
  const env = {
    PROXMOX_VE_ENDPOINT: sim.endpoint,
    PROXMOX_VE_API_TOKEN: sim.apiToken,
    PROXMOX_VE_CA_CERTIFICATE: sim.caCertificate,
  };
  await user.run("node", ["clone.js"], { env });
  expect(sim.vms.get(100)).toMatchObject({ status: "running", config: { name: "web" } });
});
