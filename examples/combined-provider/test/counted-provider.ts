// A mux that adds a line to the file EVENTS for its launch, and for each schema that it asks of a member.
import { string } from "@terramox/attribute";
import { defineProvider } from "@terramox/framework";
import { createMux, type MuxMember } from "@terramox/mux";
import { launch, serve, type ProviderServer } from "@terramox/protocol";
import { appendFileSync } from "node:fs";
import { createFiles } from "../src/files.js";

const { EVENTS = "events", GO_PROVIDER, EXTRA_TYPES = "0", SCHEMA_OPTIONAL = "true" } = process.env;
const record = (event: string) => appendFileSync(EVENTS, `${event}\n`);

function counted(name: string, create: () => ProviderServer | Promise<ProviderServer>): MuxMember {
  return {
    name,
    takesConfig: false,
    async server() {
      const server = await create();
      return {
        ...server,
        getProviderSchema: (...args) => (record(`schema of ${name}`), server.getProviderSchema!(...args)),
      };
    },
  };
}

/** Stands in for a large provider: resource types of 50 attributes, each declared when it is first needed. */
function createExtraTypes() {
  const provider = defineProvider({ name: "extra", schema: {}, configure: () => undefined });
  const times = <T>(length: number, prefix: string, create: (name: string) => T) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [prefix + index, create(prefix + index)]));
  const declare = (type: string) =>
    provider.resource({
      schema: times(50, "setting_", (name) => string({ optional: true, description: `The ${name} of a ${type}.` })),
      create: ({ plan }) => plan,
      read: ({ prior }) => prior,
      delete() {},
    });
  return provider.createServer({
    resources: times(Number(EXTRA_TYPES), "combined_extra_", (type) => () => declare(type)),
  });
}

const mux = createMux([
  counted("files", createFiles),
  ...(EXTRA_TYPES === "0" ? [] : [counted("extra", createExtraTypes)]),
  ...(GO_PROVIDER ? [counted("go", () => launch(GO_PROVIDER))] : []),
]);

record("launch");
void serve({
  ...mux,
  async getProviderSchema(request, signal) {
    const schemas = await mux.getProviderSchema(request, signal);
    if (SCHEMA_OPTIONAL === "true") return schemas;
    return { ...schemas, serverCapabilities: { ...schemas.serverCapabilities, getProviderSchemaOptional: false } };
  },
});
