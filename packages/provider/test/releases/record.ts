// Applies main.tf with the current sources, and keeps the result under this version for later releases to open.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createWorkspace, findCli } from "@terramox/acctest";
import manifest from "../../package.json" with { type: "json" };
import { providerExecutable } from "../executable.js";
import { startCluster } from "../support/cluster.js";
import { takeSnapshot } from "./snapshot.js";

const folder = join(import.meta.dirname, "fixtures", manifest.version);
if (existsSync(folder)) throw new Error(`The state of ${manifest.version} is kept already, and must not change.`);

const config = readFileSync(join(import.meta.dirname, "main.tf"), "utf8");
const sim = await startCluster();
sim.web.map("https://images.example.test/installer.iso", Buffer.from("an installer"));
const tf = await createWorkspace({
  cli: await findCli({ kind: "terraform", minVersion: "1.15" }),
  providers: { "terraform.local/terramox/proxmox": { executable: await providerExecutable() } },
  files: { "main.tf": config },
  env: {
    PROXMOX_VE_ENDPOINT: sim.endpoint,
    PROXMOX_VE_API_TOKEN: sim.apiToken,
    PROXMOX_VE_CA_CERTIFICATE: sim.caCertificate,
  },
});
try {
  const { state } = await tf.apply();
  await tf.expectEmptyPlan();
  const volids = Object.values(state.resources).flatMap(({ values }) =>
    typeof values.id === "string" ? values.id : [],
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "main.tf"), config);
  writeFileSync(join(folder, "state.json"), state.text);
  writeFileSync(join(folder, "cluster.json"), `${JSON.stringify(await takeSnapshot(sim, volids), null, 2)}\n`);
} finally {
  await Promise.all([tf.close(), sim.close()]);
}
