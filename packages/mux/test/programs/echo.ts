// A provider that says what it was asked.
import { serve } from "@terramox/protocol";
import { decodeValue } from "@terramox/protocol/values";

const serverCapabilities = {
  planDestroy: true,
  getProviderSchemaOptional: true,
  moveResourceState: true,
  generateResourceConfig: true,
};
const schemas = { x: { block: {} } };
const say = (summary: string) => ({ diagnostics: [{ severity: "warning" as const, summary }] });

void serve({
  getMetadata: async () => ({ serverCapabilities, resources: ["x"], listResources: ["x"] }),
  getProviderSchema: async () => ({ serverCapabilities, resourceSchemas: schemas, listResourceSchemas: schemas }),
  planResourceChange: async () => say("asked"),
  validateListResourceConfig: async ({ limit, includeResourceObject }) =>
    say(`${decodeValue("number", limit)} ${decodeValue("bool", includeResourceObject)}`),
  async *listResource({ limit, includeResourceObject }) {
    yield { displayName: `${limit} ${includeResourceObject}` };
  },
});
