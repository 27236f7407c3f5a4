import { createWorkspace } from "../../packages/acctest/src/index.js";
import { fullTerraform } from "../support/clis.js";
import { commandOf, PROVIDER_ADDRESS } from "../support/workspace.js";

type Node = Readonly<Record<string, unknown>>;

/** Levels of the CLI's JSON that say nothing of their own. */
const WRAPPERS = ["block", "nested_type"];
const CHILDREN = ["attributes", "block_types"];
const PROSE = ["description", "description_kind", "summary", "deprecation_message"];

/** The built provider's schema as Terraform reads it: a line for each attribute, without descriptions. */
export async function schemaSnapshot(): Promise<string> {
  const providers = { [PROVIDER_ADDRESS]: { executable: commandOf("packages/provider") } };
  const workspace = await createWorkspace({ cli: await fullTerraform(), providers });
  try {
    const { stdout } = await workspace.run(["providers", "schema", "-json"]);
    const schemas = (JSON.parse(stdout) as { provider_schemas: Record<string, Node> }).provider_schemas;
    const { provider, ...kinds } = schemas[PROVIDER_ADDRESS] ?? {};
    const lines = Object.entries(kinds).flatMap(([kind, byName]) =>
      Object.entries(byName as Node).flatMap(([name, schema]) =>
        linesOf(`${kind.replace(/_schemas$/, "")} ${name}`, schema),
      ),
    );
    const header = `# The schema of ${PROVIDER_ADDRESS}. Written by "npm run api".`;
    return [header, ...linesOf("provider", provider), ...lines, ""].join("\n");
  } finally {
    await workspace.close();
  }
}

function linesOf(path: string, schema: unknown): string[] {
  const fields = Object.entries(schema as Node).flatMap(([key, value]) =>
    WRAPPERS.includes(key) ? Object.entries(value as Node) : [[key, value] as const],
  );
  const facts = fields
    .filter(([key]) => !PROSE.includes(key) && !CHILDREN.includes(key))
    .map(([key, value]) =>
      value === true ? key : `${key}=${JSON.stringify(value, withoutProse).replaceAll('"', "")}`,
    );
  const children = fields
    .filter(([key]) => CHILDREN.includes(key))
    .flatMap(([, value]) => Object.entries(value as Node));
  return [[path, ...facts].join(" "), ...children.flatMap(([name, child]) => linesOf(`${path}.${name}`, child))];
}

function withoutProse(this: Node, key: string, value: unknown): unknown {
  // A function's parameter has a name and a type; an object type may have an attribute that is called description.
  return PROSE.includes(key) && "name" in this && "type" in this ? undefined : value;
}
