import { createWorkspace } from "@terramox/acctest";
import { expect, onTestFinished, test } from "vitest";
import { providerExecutable } from "../executable.js";
import { startCluster, startWeb } from "../files/cluster.js";

async function workspace() {
  const tf = await createWorkspace({
    providers: { "terraform.local/terramox/proxmox": { executable: await providerExecutable() } },
  });
  onTestFinished(() => tf.close());
  return tf;
}

test("a wrong endpoint, an untrusted certificate and a bad token each give one clear error; the advice works @simulator @binary", async () => {
  const { sim } = await startCluster();
  const tf = await workspace();
  tf.write(`data "proxmox_version" "this" {}`);
  const env = { PROXMOX_VE_ENDPOINT: sim.endpoint, PROXMOX_VE_API_TOKEN: sim.apiToken };
  const secret = sim.apiToken.split("=")[1]!;

  async function failure(overrides: Record<string, string>) {
    const { errors, stdout, stderr, log } = await tf.plan({
      env: { ...env, ...overrides },
      allowFailure: true,
      log: "trace",
    });
    expect(errors).toMatchObject([{ summary: "Unable to read proxmox_version" }]);
    expect(errors[0]?.detail).not.toMatch(/\n\s+at /);
    expect(stdout + stderr + log).not.toContain(secret);
    return errors[0]?.detail ?? "";
  }

  const notProxmox = (await startWeb({})).origin.replace("http", "https");
  expect(await failure({ PROXMOX_VE_ENDPOINT: notProxmox })).toMatch(/handshake.*Check the provider's endpoint/s);
  const untrusted = await failure({});
  expect(untrusted).toMatch(/is not trusted.*tls_fingerprint.*ca_certificate/s);
  expect(await failure({ PROXMOX_VE_TLS_FINGERPRINT: "00".repeat(32) })).toMatch(
    /does not have the pinned fingerprint/,
  );
  expect(sim.requests.all()).toEqual([]);
  const badToken = { PROXMOX_VE_CA_CERTIFICATE: sim.caCertificate, PROXMOX_VE_API_TOKEN: `${sim.apiToken}0` };
  expect(await failure(badToken)).toMatch(/does not accept the credentials/);

  const [PROXMOX_VE_TLS_FINGERPRINT = ""] = /(\w\w:){31}\w\w/.exec(untrusted) ?? [];
  const { state } = await tf.apply({ env: { ...env, PROXMOX_VE_TLS_FINGERPRINT } });
  expect(state.values("data.proxmox_version.this")).toMatchObject({ release: "9.2" });
});

test("settings that are unknown in the plan are used in the apply @simulator", async () => {
  const { sim, files } = await startCluster();
  const tf = await workspace();
  tf.write(`
    resource "terraform_data" "endpoint" { input = "${sim.endpoint}" }
    provider "proxmox" {
      endpoint = terraform_data.endpoint.output
      username = "${sim.username}"
      password = "${sim.password}"
      insecure = true
    }
    resource "proxmox_cloud_init_iso" "a" {
      node_name    = "pve"
      datastore_id = "local"
      user_data    = "#cloud-config"
    }`);
  const plan = await tf.plan();
  expect(sim.requests.all()).toEqual([]);
  const { state } = await tf.apply({ plan });
  expect(await files()).toEqual([state.values("proxmox_cloud_init_iso.a").id]);
});
