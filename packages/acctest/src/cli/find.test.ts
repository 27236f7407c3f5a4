import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { zipSync } from "fflate";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { inspectCli } from "./cli.js";
import { installProgram, installProgramIfPossible } from "./conda.js";
import { findCli, type FindCliOptions } from "./find.js";
import { archiveName } from "./release.js";

let root: string;
let files: Map<string, Uint8Array | string>;
let requests: string[];
let find: (options?: FindCliOptions) => ReturnType<typeof findCli>;

const fakeCli = (banner: string) => `#!/bin/sh\nprintf '${banner}\\non linux_amd64\\n'\n`;

function script(name: string, text: string) {
  const path = join(root, name);
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

/** Stands in for micromamba: notes its arguments, and puts the file at `layout` into the prefix. */
function fakeConda(layout: string, content: string) {
  const code = `
    const { appendFileSync, mkdirSync, writeFileSync } = require("node:fs");
    appendFileSync(${JSON.stringify(join(root, "calls"))}, process.argv.slice(2).join(" ") + "\\n");
    const path = process.argv[process.argv.indexOf("--prefix") + 1] + "/${layout}";
    mkdirSync(require("node:path").dirname(path), { recursive: true });
    writeFileSync(path, ${JSON.stringify(content)});`;
  script("bin/micromamba", `#!${process.execPath}\n${code}`);
  return () => readFileSync(join(root, "calls"), "utf8").trim().split("\n");
}

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), "find-"));
  mkdirSync(join(root, "bin"));
  vi.stubEnv("PATH", join(root, "bin"));
  vi.stubEnv("TERRAMOX_TF", undefined);
  vi.stubEnv("TERRAMOX_TOOLS", join(root, "tools"));
  files = new Map();
  requests = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(files.has(url) ? 200 : 404, { connection: "close" }).end(files.get(url));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const releaseUrl = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  find = (options) => findCli({ releaseUrl, ...options });
  return () => server.close();
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(root, { recursive: true });
});

test.for([
  ["Terraform v1.5.7", "functions", false],
  ["Terraform v1.11.4", "writeOnly", true],
  ["Terraform v1.11.4", "identity", false],
  ["Terraform v1.14.0-beta1", "actions", true],
  ["OpenTofu v1.9.0", "moveState", false],
  ["OpenTofu v1.12.0", "identity", true],
  ["OpenTofu v1.12.0", "query", false],
] as const)("%s supports %s: %s", async ([banner, feature, expected]) => {
  expect((await inspectCli(script("cli", fakeCli(banner)))).supports(feature)).toBe(expected);
});

test("TERRAMOX_TF beats PATH, unless the other kind is asked for", async () => {
  script("bin/terraform", fakeCli("Terraform v1.11.4"));
  vi.stubEnv("TERRAMOX_TF", script("named", fakeCli("OpenTofu v1.9.0")));
  expect(await find()).toMatchObject({ kind: "tofu", version: "1.9.0", platform: "linux_amd64" });
  expect(await find({ kind: "terraform" })).toMatchObject({ version: "1.11.4" });
});

test("a TERRAMOX_TF that is missing, foreign or too old is an error", async () => {
  script("bin/terraform", fakeCli("Terraform v1.15.5"));
  vi.stubEnv("TERRAMOX_TF", join(root, "missing"));
  await expect(find()).rejects.toThrow(/TERRAMOX_TF is not usable.*ENOENT/);
  vi.stubEnv("TERRAMOX_TF", script("foreign", fakeCli("Packer v1.0.0")));
  await expect(find()).rejects.toThrow("neither Terraform nor OpenTofu");
  vi.stubEnv("TERRAMOX_TF", script("old", fakeCli("Terraform v1.9.0")));
  await expect(find({ minVersion: "1.11" })).rejects.toThrow("TERRAMOX_TF is terraform 1.9.0, but 1.11 is needed");
});

test("a broken or old CLI on PATH is passed over, for tofu and then for conda-forge", async () => {
  script("bin/terraform", "#!/bin/sh\nexit 1\n");
  script("bin/tofu", fakeCli("OpenTofu v1.9.0"));
  const calls = fakeConda("bin/terraform", fakeCli("Terraform v1.15.5"));
  expect(await find()).toMatchObject({ kind: "tofu" });

  const found = await Promise.all([find({ minVersion: "1.11" }), find({ minVersion: "1.11" })]);
  await find({ minVersion: "1.11" });
  expect(found.map(({ path }) => path)).toEqual(Array(2).fill(join(root, "tools/terraform-1.15.5/terraform")));
  expect(calls()).toEqual([expect.stringMatching(/--override-channels --channel conda-forge .* terraform==1.15.5$/)]);
  expect(requests).toEqual([]);
  await expect(find({ minVersion: "2" })).rejects.toThrow("Found no terraform 2 or later");
});

test("finds a provider's executable in conda-forge's mirror layout", async () => {
  fakeConda("plugins/host/hashicorp/null/3.3.0/linux_amd64/terraform-provider-null_v3.3.0", "go");
  expect(readFileSync(await installProgram("terraform-provider-null"), "utf8")).toBe("go");
  await expect(installProgram("actionlint")).rejects.toThrow("no executable called actionlint");
});

test("without conda an optional program is named and skipped, except in CI", async () => {
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  vi.stubEnv("CI", undefined);
  expect(await installProgramIfPossible("terraform-provider-tls")).toBeUndefined();
  expect(stderr).toHaveBeenCalledWith(expect.stringContaining("Skipping the tests that need terraform-provider-tls"));
  vi.stubEnv("CI", "true");
  await expect(installProgramIfPossible("terraform-provider-tls")).rejects.toThrow("needs micromamba");
});

describe("the maker's release", () => {
  const name = archiveName("tofu", "1.11.5");
  const archive = zipSync({ LICENSE: Buffer.from("text"), tofu: Buffer.from(fakeCli("OpenTofu v1.11.5")) });
  const sum = createHash("sha256").update(archive).digest("hex");
  const publish = (sums: string) => files.set(`/${name}`, archive).set("/tofu_1.11.5_SHA256SUMS", sums);

  test("is downloaded once, if it matches its checksum", async () => {
    publish(`${"0".repeat(64)}  other.zip\n${sum}  ${name}\n`);
    expect(await find({ kind: "tofu" })).toMatchObject({ path: join(root, "tools/opentofu-1.11.5/tofu") });
    await find({ kind: "tofu" });
    expect(requests).toHaveLength(2);
  });

  test.for([
    ["does not match", () => publish(`${"0".repeat(64)}  ${name}\n`), `has the SHA-256 ${sum}`],
    ["is not listed", () => publish(`${sum}  other.zip\n`), "do not list"],
    ["is missing", () => {}, "HTTP 404"],
  ] as const)("leaves nothing behind if it %s", async ([, arrange, message]) => {
    arrange();
    await expect(find({ kind: "tofu" })).rejects.toThrow(message);
    expect(readdirSync(join(root, "tools/opentofu-1.11.5"))).toEqual([]);
  });
});
