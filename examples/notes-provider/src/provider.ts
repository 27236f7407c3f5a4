import { mkdir } from "node:fs/promises";
import * as a from "@terramox/attribute";
import { defineProvider, ProviderError } from "@terramox/framework";
import { ConflictError, Notebook } from "./notebook.js";

export const provider = defineProvider({
  name: "notes",
  description: "Keeps notes as JSON files in a folder.",
  schema: {
    directory: a.string({ default: "notes", description: "The folder, which is created if need be." }),
  },
  async configure({ config }) {
    await mkdir(config.directory, { recursive: true }).catch((cause: Error) => {
      throw new ProviderError("Unable to open the notebook", { detail: cause.message, path: ["directory"] });
    });
    return new Notebook(config.directory);
  },
  describeError: (error) =>
    error instanceof ConflictError ? { detail: `${error.message} Plan again to see what changed.` } : undefined,
});
