import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import * as a from "@terramox/attribute";
import { defineProvider } from "@terramox/framework";
import { runCommand } from "@terramox/framework/command";

const provider = defineProvider({ name: "memo" });

const file = provider.resource({
  description: "A text file.",
  schema: {
    path: a.string({ required: true, planModifiers: [a.requiresReplace()] }),
    text: a.string({ default: "" }),
    bytes: a.number({ computed: true }),
  },
  async create({ plan }) {
    await writeFile(plan.path, plan.text, { flag: "wx" }); // fails if the file exists
    return { ...plan, bytes: Buffer.byteLength(plan.text) };
  },
  async read({ prior }) {
    if (!existsSync(prior.path)) return null;
    const content = await readFile(prior.path);
    return { ...prior, text: content.toString(), bytes: content.length };
  },
  async update({ plan }) {
    await writeFile(plan.path, plan.text);
    return { ...plan, bytes: Buffer.byteLength(plan.text) };
  },
  delete: ({ prior }) => rm(prior.path, { force: true }),
  import: ({ id }) => ({ path: id }),
});

runCommand({
  address: "terraform.local/example/memo",
  version: "0.1.0",
  server: () => provider.createServer({ resources: { memo_file: file } }),
});
