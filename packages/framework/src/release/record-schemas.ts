import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch } from "@terramox/protocol";
import type { RecordedSchemas } from "../command/recorded-schemas.js";
import { loadSchemas, type Schemas } from "../schema/load.js";

/** Runs a bundle and asks it for its schemas. Throws if it reports an error, or relies on being asked at every launch. */
export async function recordSchemas(code: string): Promise<RecordedSchemas> {
  const { identitySchemas, ...schemas } = await askBundle(code);
  if (!schemas.serverCapabilities?.getProviderSchemaOptional) {
    throw new Error("staticSchemas needs a provider that announces getProviderSchemaOptional.");
  }
  return { getProviderSchema: toJson(schemas), getResourceIdentitySchemas: toJson({ identitySchemas }) };
}

async function askBundle(code: string): Promise<Schemas> {
  const folder = await mkdtemp(join(tmpdir(), "terramox-"));
  try {
    const script = join(folder, "provider.cjs");
    await writeFile(script, code);
    const provider = await launch(process.execPath, { args: [script] });
    return await loadSchemas(provider).finally(() => provider.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** On the wire, `false` and `""` are the same as an absent field. */
function toJson(message: object): string {
  return JSON.stringify(message, (_, value: unknown) => (value === false || value === "" ? undefined : value));
}
