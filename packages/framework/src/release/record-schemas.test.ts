import { join } from "node:path";
import { launch } from "@terramox/protocol";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { tinyProject } from "../command/fixtures/project.js";
import { loadSchemas } from "../schema/load.js";
import { buildBundle } from "./index.js";

afterEach(() => void vi.unstubAllEnvs());

function bundleIn(phase: string, staticSchemas: boolean): Promise<string> {
  vi.stubEnv("PHASE", phase);
  const entry = join(import.meta.dirname, "../command/fixtures/changing.ts");
  return buildBundle({ ...tinyProject({ terramox: { staticSchemas } }), entry });
}

async function launchIn(phase: string, bundle: string) {
  const env = { PHASE: phase, XDG_CACHE_HOME: join(bundle, "..") };
  const provider = await launch(process.execPath, { args: [bundle], env });
  onTestFinished(() => provider.close());
  return provider;
}

test("static schemas are those of the build, and every other call reaches the provider", async () => {
  const plain = await loadSchemas(await launchIn("build", await bundleIn("other", false)));
  expect(Object.keys(plain.identitySchemas ?? {})).toEqual(["tiny_build"]);

  const provider = await launchIn("run", await bundleIn("build", true));
  expect(await loadSchemas(provider)).toEqual(plain);
  expect(await provider.stopProvider?.({}, new AbortController().signal)).toEqual({ error: "run" });
});

test("a provider that relies on being asked for its schema cannot have it recorded", async () => {
  await expect(bundleIn("needs to be asked", true)).rejects.toThrow("announces getProviderSchemaOptional");
});
