import { writeFile } from "node:fs/promises";
import * as a from "@terramox/attribute";
import { provider } from "./provider.js";

export const exportAction = provider.action({
  description: "Writes all notes that are not locked into one Markdown file.",
  schema: { path: a.string({ required: true, description: "The file, which is overwritten." }) },
  async invoke({ config, data: notebook, progress, signal }) {
    const sections: string[] = [];
    for await (const { title, body, passphraseHash } of notebook.all()) {
      signal.throwIfAborted();
      if (passphraseHash !== null) continue;
      sections.push(`# ${title}\n\n${body ?? ""}\n`);
      progress(`Exported "${title}"`);
    }
    await writeFile(config.path, sections.join("\n"));
  },
});
