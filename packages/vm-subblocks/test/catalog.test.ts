import { readdirSync, readFileSync } from "node:fs";
import type { AnyAttribute } from "@terramox/attribute";
import { isRootOnly, keySpec, parseProperties } from "@terramox/pve-client/config";
import { expect, test } from "vitest";
import { blocks, settings } from "../src/index.js";
import { exercise } from "./exercise.js";

interface Leaf {
  readonly path: string;
  readonly attribute: AnyAttribute;
  /** Its own description, and those of the objects around it. */
  readonly described: string;
  /** The block's value with only this leaf set. */
  readonly valueWith: (leaf: unknown) => unknown;
}

function leavesOf(leaf: Leaf): Leaf[] {
  const { nested, description = "" } = leaf.attribute;
  const described = `${leaf.described} ${description}`;
  if (!nested) return [{ ...leaf, described }];
  const slots = [...description.matchAll(/`(\w+)` to `/g)].map(([, slot]) => slot);
  return (nested.nesting === "map" ? slots : [undefined]).flatMap((slot) =>
    Object.entries(nested.attributes).flatMap(([name, attribute]) =>
      leavesOf({
        path: [leaf.path, slot, name].filter(Boolean).join("."),
        attribute,
        described,
        valueWith: (value) => leaf.valueWith(slot ? { [slot]: { [name]: value } } : { [name]: value }),
      }),
    ),
  );
}

const catalog = Object.entries({ ...blocks, ...settings }).map(([name, block]) => {
  const leaves = leavesOf({ path: name, attribute: block.resourceSchema(), described: "", valueWith: (leaf) => leaf });
  const { change } = exercise(block);
  /** What is sent for a leaf if the validators let it pass. With no live config, no other part is demanded. */
  const sent = ({ valueWith }: Leaf, value: unknown) =>
    change({}, valueWith(value), { live: undefined, state: null }).params;
  return { name, block, sent, leaves: leaves.filter(({ attribute }) => attribute.optional) };
});

test.each(catalog)("no text of $name breaks out of its place", ({ leaves, sent }) => {
  const starts = ["a", "local:iso/a", "/dev/a", "192.0.2.1/24"];
  const texts = starts.flatMap((start) =>
    [",injected=1", "\ninjected: 1", "\rinjected: 1", "\0"].map((end) => start + end),
  );
  for (const leaf of leaves.filter(({ attribute }) => attribute.type !== "number" && attribute.type !== "bool")) {
    for (const text of texts) {
      for (const [key, line] of Object.entries(sent(leaf, leaf.attribute.type === "string" ? text : [text]))) {
        // Proxmox stores a description as comment lines.
        expect(line, leaf.path).not.toMatch(key === "description" ? /\0/ : /[\0\r\n]/);
        if (keySpec(key)?.properties) expect(parseProperties(key, line).has("injected"), leaf.path).toBe(false);
      }
    }
  }
});

test.each(catalog)("$name describes every attribute, and says which are root only", ({ leaves, sent }) => {
  const tries = { bool: [true], number: [32], string: ["1", "2", "x86_64", "a:b", "/dev/ttyS0", "01:00", "1-2"] };
  for (const leaf of leaves) {
    expect(leaf.attribute.description, leaf.path).toMatch(/\S.*\.$/);
    const values = tries[leaf.attribute.type as keyof typeof tries] ?? [];
    const written = values.flatMap((value) => Object.entries(sent(leaf, value)));
    if (written.some(([key, line]) => isRootOnly(key, line))) expect(leaf.described, leaf.path).toMatch(/root only/i);
  }
});

test.each(catalog)("the data source's $name has the same attributes, all computed", ({ name, block, leaves }) => {
  const twins = leavesOf({ path: name, attribute: block.dataSourceSchema(), described: "", valueWith: () => null });
  expect(twins.filter(({ attribute }) => !attribute.computed || attribute.optional)).toEqual([]);
  const readable = leaves.filter(({ attribute }) => !attribute.writeOnly).map(({ path }) => path);
  expect(twins.map(({ path }) => path)).toEqual(expect.arrayContaining(readable));
});

test("every block has a folder, tests and an export path", () => {
  const { exports } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  const folders = new URL("../src/blocks/", import.meta.url);
  expect(Object.keys(blocks).map((name) => name.replaceAll("_", "-"))).toEqual(readdirSync(folders).sort());
  for (const folder of readdirSync(folders)) {
    expect(readdirSync(new URL(folder, folders))).toContain("index.test.ts");
    expect(exports[`./${folder}`]?.["@terramox/source"]).toBe(`./src/blocks/${folder}/index.ts`);
  }
});
