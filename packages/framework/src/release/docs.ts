import { join, resolve } from "node:path";
import { launch } from "@terramox/protocol";
import { renderDocs, staleDocs, writeDocs } from "../docs/index.js";
import { buildBundle } from "./bundle.js";
import { readProject, type ProjectOptions } from "./project.js";

export interface BuildDocsOptions extends ProjectOptions {
  /** By default the package's `docs` folder. Pages that someone wrote there are left alone. */
  readonly out?: string;
  /** A folder laid out as `renderDocs` describes. By default the package's `examples`. */
  readonly examples?: string;
  /** Write nothing. */
  readonly check?: boolean;
}

/** Bundles a provider, asks it for its schemas, and writes its reference pages. Gives the paths that were stale. */
export async function buildDocs(options: BuildDocsOptions = {}): Promise<string[]> {
  const { directory, type } = await readProject(options);
  const folder = resolve(directory, options.out ?? "docs");
  const examples = resolve(directory, options.examples ?? "examples");
  const provider = await launch(process.execPath, { args: [await buildBundle(options)] });
  try {
    const pages = await renderDocs(provider, { name: type, examples });
    const stale = await (options.check ? staleDocs : writeDocs)(folder, pages);
    return stale.map((path) => join(folder, path));
  } finally {
    await provider.close();
  }
}
