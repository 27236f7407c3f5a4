import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, sep } from "node:path";

/** Markdown pages by their path below the docs folder. */
export type Pages = Readonly<Record<string, string>>;

/** Tells a generated page from a written one in the same folder. */
export const generatedMark = "# Generated from the provider's schema. Edit the schema, not this page.";

/** The paths of the pages that are missing or differ, and of generated pages whose subject is gone. */
export async function staleDocs(folder: string, pages: Pages): Promise<string[]> {
  const files = await readdir(folder, { recursive: true }).catch(whenMissing<string[]>([]));
  const existing = files.filter((file) => file.endsWith(".md")).map((file) => file.replaceAll(sep, "/"));
  const stale: string[] = [];
  for (const path of new Set([...Object.keys(pages), ...existing])) {
    const text = await readPage(folder, path);
    if (Object.hasOwn(pages, path) ? text !== pages[path] : isGenerated(text)) stale.push(path);
  }
  return stale.sort();
}

/** Brings the folder up to date, and returns the paths that changed. Never overwrites or removes a written page. */
export async function writeDocs(folder: string, pages: Pages): Promise<string[]> {
  const stale = await staleDocs(folder, pages);
  for (const path of stale) {
    const text = await readPage(folder, path);
    if (text !== undefined && !isGenerated(text)) {
      throw new Error(`${join(folder, path)} was not generated, and a reference page needs its place. Move it first.`);
    }
  }
  for (const path of stale) {
    const [file, text] = [join(folder, path), pages[path]];
    await mkdir(dirname(file), { recursive: true });
    await (text === undefined ? rm(file) : writeFile(file, text));
  }
  return stale;
}

export function whenMissing<T>(fallback: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code !== "ENOENT") throw error;
    return fallback;
  };
}

/** A checkout on Windows may have changed the line ends. */
async function readPage(folder: string, path: string): Promise<string | undefined> {
  return (await readFile(join(folder, path), "utf8").catch(whenMissing(undefined)))?.replaceAll("\r\n", "\n");
}

function isGenerated(text: string | undefined): boolean {
  return text?.startsWith(`---\n${generatedMark}`) === true;
}
