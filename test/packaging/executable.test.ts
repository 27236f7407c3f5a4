import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createWorkspace, findCli } from "../../packages/acctest/src/index.js";
import { commandOf, PROVIDER_ADDRESS, readPackage } from "../../scripts/support/workspace.js";
import { expectFirstVm, outside } from "./support.js";

const { directory, version } = readPackage("packages/provider");
const name = `terraform-provider-proxmox_v${version}`;
const user = outside();
const executable = join(user.directory, "unzipped", name);

beforeAll(async () => {
  const zip = `terraform-provider-proxmox_${version}_${(await findCli()).platform}.zip`;
  await user.run("unzip", [join(directory, "release", zip), "-d", "unzipped"]);
});

async function readVersion(files = {}) {
  const tf = await createWorkspace({ providers: { [PROVIDER_ADDRESS]: { executable } }, files });
  onTestFinished(() => tf.close());
  tf.write(`data "proxmox_version" "this" {}`);
  return tf;
}

test("comes with its licences, installs itself with no Node, and applies", async () => {
  expect(readdirSync(join(user.directory, "unzipped")).sort()).toEqual(["LICENSE", "THIRD-PARTY-NOTICES.txt", name]);
  const noNode = { env: { PATH: "" } };
  expect(await user.run(executable, ["--version"], noNode)).toBe(`${version}\n`);
  await user.run(executable, ["install", "--dir", "mirror"], noNode);
  await expectFirstVm(join(user.directory, "mirror"), commandOf("packages/pve-simulator"));
});

describe("against a server that speaks only TLS 1.2", () => {
  const pems: Record<string, string> = {};
  let requests = 0;
  let env: Record<string, string>;

  beforeAll(async () => {
    for (const who of ["own", "other"]) {
      const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${who}.key`];
      pems[who] = await user.run("openssl", [
        "req",
        "-x509",
        ...key,
        "-subj",
        `/CN=${who}`,
        "-addext",
        "subjectAltName=IP:127.0.0.1",
      ]);
    }
    const https = createServer(
      { cert: pems.own, key: readFileSync(join(user.directory, "own.key")), maxVersion: "TLSv1.2" },
      (_, response) => {
        requests++;
        response.setHeader("content-type", "application/json");
        response.end(JSON.stringify({ data: { version: "9.2.1", release: "9.2", repoid: "0" } }));
      },
    ).listen(0, "127.0.0.1");
    await once(https, "listening");
    const endpoint = `https://127.0.0.1:${(https.address() as AddressInfo).port}`;
    env = { PROXMOX_VE_ENDPOINT: endpoint, PROXMOX_VE_API_TOKEN: "root@pam!test=secret" };
    return () => https.close();
  });

  const fingerprint = (who: string) => new X509Certificate(pems[who]!).fingerprint256;

  test.for<[string, () => Record<string, string | undefined>, RegExp?]>([
    ["no setting", () => ({}), /not trusted/],
    ["its own CA", () => ({ PROXMOX_VE_CA_CERTIFICATE: pems.own })],
    ["another CA", () => ({ PROXMOX_VE_CA_CERTIFICATE: pems.other }), /not trusted/],
    [
      "its own CA, under another name",
      () => ({
        PROXMOX_VE_CA_CERTIFICATE: pems.own,
        PROXMOX_VE_ENDPOINT: env.PROXMOX_VE_ENDPOINT?.replace("127.0.0.1", "localhost"),
      }),
      /certificate/,
    ],
    ["its fingerprint", () => ({ PROXMOX_VE_TLS_FINGERPRINT: fingerprint("own") })],
    ["another fingerprint", () => ({ PROXMOX_VE_TLS_FINGERPRINT: fingerprint("other") }), /pinned fingerprint/],
    ["insecure", () => ({ PROXMOX_VE_INSECURE: "true" })],
    ["min_tls 1.3", () => ({ PROXMOX_VE_INSECURE: "true", PROXMOX_VE_MIN_TLS: "1.3" }), /handshake/],
  ])("with %s", async ([, settings, error]) => {
    requests = 0;
    await (await readVersion()).plan({ env: { PROXMOX_VE_MIN_TLS: "1.2", ...env, ...settings() }, error });
    expect(requests).toBe(error ? 0 : 1);
  });

  test("neither .env nor bunfig.toml in the working directory has any effect", async () => {
    const tf = await readVersion({
      ".env": "PROXMOX_VE_INSECURE=true\n",
      "bunfig.toml": `preload = ["./preload.js"]\n`,
      "preload.js": `require("node:fs").writeFileSync("preloaded", "");\n`,
    });
    await tf.plan({ env: { ...env, PROXMOX_VE_MIN_TLS: "1.2" }, error: /not trusted/ });
    expect(existsSync(join(tf.directory, "preloaded"))).toBe(false);
  });
});
