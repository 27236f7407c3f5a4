import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:http2";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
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

test("has 120 MB at most, since the CLI hashes it for every command", () => {
  expect(statSync(executable).size).toBeLessThanOrEqual(120e6);
});

test("does not trust the root whose intermediate keys were compromised, as smaller releases of Bun do", async () => {
  const roots = await user.run(executable, ["-p", "JSON.stringify(tls.rootCertificates)"], {
    env: { BUN_BE_BUN: "1" },
  });
  const subjects = JSON.parse(roots)
    .map((pem: string) => new X509Certificate(pem).subject)
    .join();
  expect(subjects).toContain("ISRG Root X1");
  expect(subjects).not.toContain("emSign ECC Root CA - G3");
});

describe("TLS", () => {
  const pems: Record<string, string> = {};
  let requests = 0;
  let env: Record<string, string>;

  beforeAll(async () => {
    for (const [who, curve] of Object.entries({ own: "P-256", other: "P-256", large: "P-521" })) {
      const key = ["-newkey", "ec", "-pkeyopt", `ec_paramgen_curve:${curve}`, "-nodes", "-keyout", `${who}.key`];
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
    user.write({ "system/own.pem": pems.own! });
    const { endpoint, close } = await listen("own", "TLSv1.2");
    env = { PROXMOX_VE_ENDPOINT: endpoint, PROXMOX_VE_API_TOKEN: "root@pam!test=secret" };
    return close;
  });

  const identityOf = (who: string) => ({ cert: pems[who], key: readFileSync(join(user.directory, `${who}.key`)) });

  async function listen(who: string, maxVersion: "TLSv1.2" | "TLSv1.3") {
    const https = createServer({ ...identityOf(who), maxVersion }, (_, response) => {
      requests++;
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ data: { version: "9.2.1", release: "9.2", repoid: "0" } }));
    }).listen(0, "127.0.0.1");
    await once(https, "listening");
    return { endpoint: `https://127.0.0.1:${(https.address() as AddressInfo).port}`, close: () => void https.close() };
  }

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
    ["its CA among the system's", () => ({ SSL_CERT_FILE: join(user.directory, "system/own.pem") })],
    ["its CA in the system's folder", () => ({ SSL_CERT_DIR: join(user.directory, "system") })],
    ["NODE_TLS_REJECT_UNAUTHORIZED=0", () => ({ NODE_TLS_REJECT_UNAUTHORIZED: "0" }), /not trusted/],
    ["its fingerprint", () => ({ PROXMOX_VE_TLS_FINGERPRINT: fingerprint("own") })],
    ["another fingerprint", () => ({ PROXMOX_VE_TLS_FINGERPRINT: fingerprint("other") }), /pinned fingerprint/],
    ["insecure", () => ({ PROXMOX_VE_INSECURE: "true" })],
    ["min_tls 1.3", () => ({ PROXMOX_VE_INSECURE: "true", PROXMOX_VE_MIN_TLS: "1.3" }), /handshake/],
  ])("a server that speaks only TLS 1.2, with %s", async ([, settings, error]) => {
    requests = 0;
    await (await readVersion()).plan({ env: { PROXMOX_VE_MIN_TLS: "1.2", ...env, ...settings() }, error });
    expect(requests).toBe(error ? 0 : 1);
  });

  test("a server may have a P-521 key", async () => {
    const { endpoint, close } = await listen("large", "TLSv1.3");
    onTestFinished(close);
    requests = 0;
    const settings = { PROXMOX_VE_ENDPOINT: endpoint, PROXMOX_VE_CA_CERTIFICATE: pems.large };
    await (await readVersion()).plan({ env: { ...env, ...settings } });
    expect(requests).toBe(1);
  });

  test("it answers only the CLI's certificate, even with NODE_TLS_REJECT_UNAUTHORIZED=0", async () => {
    const child = spawn(executable, {
      env: {
        TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
        PLUGIN_CLIENT_CERT: pems.large,
        PLUGIN_UNIX_SOCKET_DIR: user.directory,
        NODE_TLS_REJECT_UNAUTHORIZED: "0",
      },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const path = String(await once(child.stdout, "data")).split("|")[3];
    const isAnswered = (who?: string) =>
      new Promise((resolve) => {
        const tls = { path, ALPNProtocols: ["h2"], rejectUnauthorized: false, ...(who && identityOf(who)) };
        const session = connect("https://localhost", { createConnection: () => connectTls(tls) });
        session.on("remoteSettings", () => (resolve(true), session.destroy()));
        session.on("close", () => resolve(false)).on("error", () => {});
      });
    expect([await isAnswered("large"), await isAnswered("other"), await isAnswered()]).toEqual([true, false, false]);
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
