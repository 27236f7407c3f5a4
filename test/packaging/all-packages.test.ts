import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { packages } from "../../scripts/support/workspace.js";
import { expectFirstVm, outside, tarballOf, tools } from "./support.js";

const user = outside();
beforeAll(() => user.install([...packages().map(tarballOf), ...tools("typescript", "@types/node")]));

const entries = packages().flatMap(({ name, exports = {} }) =>
  Object.keys(exports).flatMap((path) => (path === "./package.json" ? [] : name + path.slice(1))),
);

test("every entry gives the same names to import and to require", async () => {
  const list = (load: string) => `
    const names = {};
    for (const entry of ${JSON.stringify(entries)}) names[entry] = Object.keys(${load}(entry)).sort();
    console.log(JSON.stringify(names));`;
  user.write({ "list.mjs": list("await import"), "list.cjs": list("require") });
  const imported = JSON.parse(await user.run("node", ["list.mjs"]));
  expect(JSON.parse(await user.run("node", ["--no-experimental-require-module", "list.cjs"]))).toEqual(imported);
  expect(entries.filter((entry) => imported[entry].length === 0)).toEqual([]);
});

test("a block declared outside compiles against the types, reads and writes", async () => {
  const imports = entries.map((entry, index) => `export * as entry${index} from "${entry}";`).join("\n");
  user.write({ "block.ts": readFileSync(join(import.meta.dirname, "fixtures/block.ts"), "utf8"), "all.ts": imports });
  // Without skipLibCheck, so that a type which a package mentions but does not bring along is an error.
  const options = ["--strict", "--declaration", "--module", "nodenext", "--target", "es2023", "--lib", "es2023"];
  await user.run(user.bin("tsc"), [...options, "--types", "node", "block.ts", "all.ts"]);
  expect(JSON.parse(await user.run("node", ["block.js"]))).toEqual({
    state: { size: 16, name: "glass" },
    sent: { ivshmem: "size=32,name=glass" },
  });
});

test("the provider, loaded by require, serves its schema", async () => {
  user.write({
    "schema.cjs": `require("@terramox/provider").createProvider().getProviderSchema({}, new AbortController().signal)
      .then((schemas) => console.log(Object.keys(schemas.resourceSchemas).join()));`,
  });
  expect(await user.run("node", ["schema.cjs"])).toContain("proxmox_vm");
});

test("the provider installs itself, and Terraform applies with it", async () => {
  await user.run(user.bin("terraform-provider-proxmox"), ["install", "--dir", "mirror"]);
  await expectFirstVm(join(user.directory, "mirror"), user.bin("pve-simulator"));
});
