import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished } from "vitest";
import { startSimulator, storedVms } from "../../scripts/demo/simulator.js";
import { PROVIDER_ADDRESS, readPackage, ROOT, type Package } from "../../scripts/support/workspace.js";
import { createWorkspace } from "../../packages/acctest/src/index.js";

export const tarballOf = ({ name, version }: Package) =>
  join(ROOT, "release", `${name.replace("@", "").replace("/", "-")}-${version}.tgz`);

export const tarballs = (...folders: string[]) => folders.map((name) => tarballOf(readPackage(`packages/${name}`)));

/** Tools that a user installs beside ours, at the versions that the workspace has. */
export const tools = (...names: string[]) =>
  names.map((name) => `${name}@${readPackage(`node_modules/${name}`).version}`);

/** A folder outside the checkout, which is removed after the file's tests. */
export function outside() {
  const directory = mkdtempSync(join(tmpdir(), "terramox-user-"));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));

  // A user has neither the workspace's programs and modules nor the settings of the npm that runs these tests.
  const PATH = process.env.PATH?.split(":")
    .filter((folder) => !folder.startsWith(ROOT))
    .join(":");
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(NODE_PATH|NODE_ENV|npm_(package|lifecycle|config_local))/.test(name),
  );
  const base = { ...Object.fromEntries(inherited), PATH, XDG_CACHE_HOME: join(directory, ".cache") };

  async function run(program: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
    const where = { cwd: join(directory, options.cwd ?? ""), env: { ...base, ...options.env } };
    const { stdout } = await promisify(execFile)(program, args, where).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout;
  }

  function write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), text);
    }
  }

  async function install(specs: string[], manifest = {}) {
    write({ "package.json": JSON.stringify({ private: true, type: "module", ...manifest }) });
    await run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...specs]);
  }

  return { directory, run, write, install, bin: (name: string) => join(directory, "node_modules/.bin", name) };
}

/** Applies examples/first-vm with the provider in `mirror`, against the simulator that `script` starts. */
export async function expectFirstVm(mirror: string, script: string) {
  const simulator = await startSimulator(script);
  onTestFinished(() => simulator.stop());
  const tf = await createWorkspace({ providers: { [PROVIDER_ADDRESS]: { mirror } }, env: simulator.env });
  onTestFinished(() => tf.close());
  tf.write(readFileSync(join(ROOT, "examples/first-vm/main.tf"), "utf8"));

  const { state } = await tf.apply();
  expect((await storedVms(simulator)).get(`pve/${state.outputs.vm_id}`)).toMatch(/^cores: 2$[^]*^scsi0: local-lvm:/m);
}
