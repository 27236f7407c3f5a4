import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FunctionParameter, FunctionSchema, IdentitySchema, ProviderServer, Schema } from "@terramox/protocol";
import { fromWire } from "../schema/from-wire.js";
import { loadSchemas } from "../schema/load.js";
import { generatedMark, whenMissing, type Pages } from "./files.js";
import { schemaSection, typeLabel } from "./schema-section.js";

/** Options of `renderDocs`. */
export interface DocsOptions {
  /** The provider's name, such as `notes`. File names leave this prefix out, as the Registry expects. */
  readonly name: string;
  /**
   * A folder of examples, laid out as for HashiCorp's own generator: `provider/*.tf`, `resources/<type>/*.tf`,
   * `data-sources/<type>/*.tf`, `functions/<name>/*.tf` and so on. Files named `import*` go under "Import".
   */
  readonly examples?: string | undefined;
}

const kinds = [
  ["resourceSchemas", "resources", "Resource"],
  ["dataSourceSchemas", "data-sources", "Data Source"],
  ["ephemeralResourceSchemas", "ephemeral-resources", "Ephemeral Resource"],
  ["listResourceSchemas", "list-resources", "List Resource"],
  ["actionSchemas", "actions", "Action"],
] as const;

/** Renders reference pages in the Terraform Registry's layout, from any provider's schemas. */
export async function renderDocs(server: ProviderServer, options: DocsOptions): Promise<Pages> {
  const { name } = options;
  const schemas = await loadSchemas(server);
  const examplesOf = (...folder: string[]): Promise<Examples> =>
    readExamples(options.examples && join(options.examples, ...folder));
  const title = `${name} Provider`;
  const pages: Record<string, string> = {
    "index.md": blockPage(title, title, schemas.provider ?? { block: {} }, await examplesOf("provider")),
  };
  for (const [field, folder, kind] of kinds) {
    for (const [type, schema] of Object.entries(schemas[field] ?? {})) {
      const identity = field === "resourceSchemas" ? schemas.identitySchemas?.[type] : undefined;
      const file = type.startsWith(`${name}_`) ? type.slice(name.length + 1) : type;
      pages[`${folder}/${file}.md`] = blockPage(
        `${type} ${kind} - ${name}`,
        `${type} (${kind})`,
        schema,
        await examplesOf(folder, type),
        identity,
      );
    }
  }
  for (const [member, schema] of Object.entries(schemas.functions ?? {})) {
    pages[`functions/${member}.md`] = functionPage(name, member, schema, await examplesOf("functions", member));
  }
  return pages;
}

function blockPage(
  title: string,
  heading: string,
  { block }: Schema,
  examples: Examples,
  identity?: IdentitySchema,
): string {
  const identityAttributes = identity?.identityAttributes.map((attribute) => ({
    ...attribute,
    required: attribute.requiredForImport,
    optional: attribute.optionalForImport,
  }));
  return page(title, heading, block.description, block.deprecated ? (block.deprecationMessage ?? "") : undefined, [
    ...section("## Example Usage", examples.usage),
    ...section("## Schema", schemaSection(fromWire(block))),
    ...section("## Import", [
      ...examples.imports,
      ...section("### Identity Schema", schemaSection(fromWire({ attributes: identityAttributes }), "####")),
    ]),
  ]);
}

function functionPage(provider: string, name: string, schema: FunctionSchema, examples: Examples): string {
  const { parameters, variadicParameter } = schema;
  const all = [...parameters, ...(variadicParameter ? [variadicParameter] : [])];
  const isVariadic = (parameter: FunctionParameter): boolean => parameter === variadicParameter;
  const plain = (type: FunctionParameter["type"]): string => typeLabel(type).toLowerCase().replaceAll("`", "");
  const signature = all.map(
    (parameter) => `${parameter.name} ${isVariadic(parameter) ? "..." : ""}${plain(parameter.type)}`,
  );
  const items = all.map((parameter, index) => {
    const traits = [
      isVariadic(parameter) && "Variadic",
      typeLabel(parameter.type),
      parameter.allowNullValue && "Nullable",
    ];
    return `${index + 1}. \`${parameter.name}\` (${traits.filter(Boolean).join(", ")}) ${parameter.description ?? ""}`.trimEnd();
  });
  const description = [schema.summary, schema.description].filter(Boolean).join("\n\n");
  return page(
    `${name} function - ${provider}`,
    `function: ${name}`,
    description,
    schema.deprecationMessage || undefined,
    [
      ...section("## Example Usage", examples.usage),
      ...section("## Signature", [fence("text", `${name}(${signature.join(", ")}) ${plain(schema.return.type)}`)]),
      ...section("## Arguments", items.length === 0 ? [] : [items.join("\n")]),
    ],
  );
}

function page(
  title: string,
  heading: string,
  description = "",
  deprecated: string | undefined,
  body: readonly string[],
): string {
  const summary = description.split("\n\n", 1).join("").replace(/\s+/g, " ");
  const frontMatter = [
    "---",
    generatedMark,
    `page_title: ${JSON.stringify(title)}`,
    `description: ${JSON.stringify(summary)}`,
    "---",
  ];
  const notice = deprecated === undefined ? "" : `~> **Deprecated.** ${deprecated}`.trimEnd();
  return `${[frontMatter.join("\n"), `# ${heading}`, notice, description, ...body].filter((part) => part !== "").join("\n\n")}\n`;
}

function section(heading: string, paragraphs: readonly string[]): string[] {
  return paragraphs.length === 0 ? [] : [heading, ...paragraphs];
}

function fence(language: string, code: string): string {
  const longest = Math.max(2, ...[...code.matchAll(/`+/g)].map(([ticks]) => ticks.length));
  const ticks = "`".repeat(longest + 1);
  return `${ticks}${language}\n${code.trimEnd()}\n${ticks}`;
}

interface Examples {
  readonly usage: string[];
  readonly imports: string[];
}

async function readExamples(folder: string | undefined): Promise<Examples> {
  const examples: Examples = { usage: [], imports: [] };
  if (folder === undefined) return examples;
  const files = await readdir(folder).catch(whenMissing<string[]>([]));
  for (const file of files.filter((name) => /\.(tf|hcl|sh)$/.test(name) && !name.startsWith(".")).sort()) {
    const code = fence(file.endsWith(".sh") ? "shell" : "terraform", await readFile(join(folder, file), "utf8"));
    (file.startsWith("import") ? examples.imports : examples.usage).push(code);
  }
  return examples;
}
