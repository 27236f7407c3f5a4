import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { findCli, testSteps } from "../../packages/acctest/src/index.js";
import { readPackage } from "../../scripts/support/workspace.js";
import { outside, tarballs, tools } from "./support.js";

const address = "terraform.local/terramox/notes";
const { directory, version, bin } = readPackage("examples/notes-provider");
const user = outside();
const inside = (...path: string[]) => join(user.directory, ...path);

beforeAll(async () => {
  for (const folder of ["src", "examples"]) cpSync(join(directory, folder), inside(folder), { recursive: true });
  await user.install([...tarballs("protocol", "attribute", "framework", "mux"), ...tools("esbuild")], { version, bin });
});

const applyNote = (mirror: string) =>
  testSteps({ providers: { [address]: { mirror } } }, [
    { config: `resource "notes_note" "a" { title = "A Note" }`, state: { "notes_note.a": { slug: "a-note" } } },
  ]);

test("is bundled from four tarballs, installs itself and applies", async () => {
  const script = (await user.run(user.bin("terramox"), ["bundle"])).trim();
  await user.run(inside(script), ["install", "--dir", "mirror"]);
  await applyNote(inside("mirror"));
});

test("gets the reference pages that it has in the repository", async () => {
  await expect(user.run(user.bin("terramox"), ["docs", "--check"])).rejects.toThrow("stale");
  await user.run(user.bin("terramox"), ["docs"]);
  const page = "docs/resources/note.md";
  expect(readFileSync(inside(page), "utf8")).toBe(readFileSync(join(directory, page), "utf8"));
});

test("gets a signed release, whose zip works as it is in a mirror", async () => {
  const env = { GNUPGHOME: inside("gpg") };
  mkdirSync(env.GNUPGHOME, { mode: 0o700 });
  onTestFinished(async () => void (await user.run("gpgconf", ["--kill", "gpg-agent"], { env })));
  await user.run("gpg", ["--batch", "--passphrase", "", "--quick-generate-key", "test key", "ed25519", "sign"], {
    env,
  });
  await user.run(user.bin("terramox"), ["binary", "--sign", "test key"], { env });

  const named = (rest: string) => `terraform-provider-notes_${version}_${rest}`;
  const zip = named(`${(await findCli()).platform}.zip`);
  const [manifest, sums, signature] = [named("manifest.json"), named("SHA256SUMS"), named("SHA256SUMS.sig")];
  expect(readdirSync(inside("release")).sort()).toEqual([sums, signature, zip, manifest]);
  expect(await user.run("sha256sum", ["--check", sums], { cwd: "release" })).toBe(`${zip}: OK\n${manifest}: OK\n`);
  await user.run("gpg", ["--verify", signature, sums], { cwd: "release", env });
  expect(readFileSync(inside("release", signature), "latin1")).not.toContain("BEGIN PGP");
  expect(JSON.parse(readFileSync(inside("release", manifest), "utf8"))).toEqual({
    version: 1,
    metadata: { protocol_versions: ["6.0"] },
  });

  cpSync(inside("release", zip), inside("packed", address, zip));
  await applyNote(inside("packed"));
});
