import { requiresReplace, string } from "@terramox/attribute";
import { defineProvider } from "@terramox/framework";
import type { ProviderServer } from "@terramox/protocol";
import { readFile, rm, writeFile } from "node:fs/promises";

const provider = defineProvider({ name: "files", schema: {}, configure: () => undefined });

const secretFile = provider.resource({
  description: "A file that only its owner can read.",
  schema: {
    path: string({ required: true, planModifiers: [requiresReplace()] }),
    content: string({ required: true, sensitive: true }),
  },
  async create({ plan }) {
    // A file that exists is somebody else's, so this fails rather than overwrite it.
    await writeFile(plan.path, plan.content, { mode: 0o600, flag: "wx" });
    return plan;
  },
  async read({ prior }) {
    try {
      return { ...prior, content: await readFile(prior.path, "utf8") };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
      throw error;
    }
  },
  async update({ plan }) {
    await writeFile(plan.path, plan.content, { mode: 0o600 });
    return plan;
  },
  delete: ({ prior }) => rm(prior.path, { force: true }),
});

/** The member that is written in TypeScript. */
export function createFiles(): ProviderServer {
  return provider.createServer({ resources: { combined_secret_file: secretFile } });
}
