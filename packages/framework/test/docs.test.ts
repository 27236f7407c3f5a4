import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as a from "@terramox/attribute";
import { expect, onTestFinished, test } from "vitest";
import { renderDocs, staleDocs, writeDocs } from "../src/docs/index.js";
import { defineFunction } from "../src/index.js";
import { declare, provider } from "./harness.js";

function folder(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "terramox-docs-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const thing = declare(
  {
    name: a.string({
      required: true,
      description: "Its name.",
      validators: [a.validators.length({ min: 1 })],
      planModifiers: [a.requiresReplace()],
    }),
    tags: a.set(a.types.string, { default: [], deprecated: "Use labels." }),
    disks: a.nestedMap(
      { key: a.string({ optional: true, writeOnly: true, description: "One.\n\nTwo." }) },
      { optional: true },
    ),
    token: a.string({ computed: true, sensitive: true }),
  },
  {
    description: 'A "thing": small.\n\nMore.',
    identity: { schema: { name: a.string({ required: true }) }, from: ({ name }) => ({ name }) },
  },
);
const pad = defineFunction({
  summary: "Pads.",
  parameters: [{ name: "text", type: a.types.string, description: "What to pad." }],
  variadic: { name: "widths", type: a.types.number },
  returns: a.types.list(a.types.string),
  call: () => [],
});
const server = provider.createServer({ resources: { test_thing: thing }, functions: { pad } });

test("renders the Registry's layout", async () => {
  const examples = folder({
    "resources/test_thing/resource.tf": 'resource "test_thing" "a" {}\n',
    "resources/test_thing/import.sh": "terraform import test_thing.a a\n",
  });
  const pages = await renderDocs(server, { name: "test", examples });
  expect(Object.keys(pages)).toEqual(["index.md", "resources/thing.md", "functions/pad.md"]);
  expect(pages["resources/thing.md"]).toMatchInlineSnapshot(`
    "---
    # Generated from the provider's schema. Edit the schema, not this page.
    page_title: "test_thing Resource - test"
    description: "A \\"thing\\": small."
    ---

    # test_thing (Resource)

    A "thing": small.

    More.

    ## Example Usage

    \`\`\`terraform
    resource "test_thing" "a" {}
    \`\`\`

    ## Schema

    ### Required

    - \`name\` (String) Its name. Must have a length of at least 1. Changing it replaces the resource.

    ### Optional

    - \`disks\` (Attributes Map) (see [below for nested schema](#nestedatt--disks))
    - \`tags\` (Set of String, Deprecated) Defaults to \`[]\`. **Deprecated:** Use labels.

    ### Read-Only

    - \`token\` (String, Sensitive)

    <a id="nestedatt--disks"></a>

    ### Nested Schema for \`disks\`

    Optional:

    - \`key\` (String, Write-only) One.

      Two.

    ## Import

    \`\`\`shell
    terraform import test_thing.a a
    \`\`\`

    ### Identity Schema

    #### Required

    - \`name\` (String)
    "
  `);
  expect(pages["functions/pad.md"]).toContain("pad(text string, widths ...number) list of string");
  expect(pages["functions/pad.md"]).toContain("1. `text` (String) What to pad.\n2. `widths` (Variadic, Number)");
});

test("finds stale pages, removes orphans, and leaves written pages alone", async () => {
  const docs = folder({ "guides/intro.md": "# Mine\n" });
  const pages = await renderDocs(server, { name: "test" });
  await writeDocs(docs, pages);
  expect(await staleDocs(docs, pages)).toEqual([]);

  const { "functions/pad.md": _removed, ...fewer } = pages;
  const changed = { ...fewer, "index.md": `${pages["index.md"]}More.\n` };
  expect(await writeDocs(docs, changed)).toEqual(["functions/pad.md", "index.md"]);
  expect(await staleDocs(docs, changed)).toEqual([]);

  await expect(writeDocs(docs, { "guides/intro.md": "x" })).rejects.toThrow(/was not generated/);
  expect(readFileSync(join(docs, "guides/intro.md"), "utf8")).toBe("# Mine\n");
});
