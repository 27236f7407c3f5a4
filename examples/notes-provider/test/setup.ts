import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundleProvider, createWorkspace, startProvider, type Providers } from "@terramox/acctest";
import { afterAll, onTestFinished } from "vitest";
import { Notebook, type Draft } from "../src/notebook.js";

const address = "terraform.local/terramox/notes";
const executable = await bundleProvider(new URL("../src/main.ts", import.meta.url));
const running = await startProvider(executable);
afterAll(() => running.stop());

/** A workspace with an empty notebook. One process serves all tests, unless `launched` has the CLI start its own. */
export async function setUp({ launched = false } = {}) {
  const notebook = new Notebook(mkdtempSync(join(tmpdir(), "notes-")));
  const providers: Providers = { [address]: launched ? { executable } : running };
  const tf = await createWorkspace({
    providers,
    files: { "provider.tf": `provider "notes" { directory = ${JSON.stringify(notebook.directory)} }` },
  });
  onTestFinished(async () => {
    await tf.close();
    rmSync(notebook.directory, { recursive: true });
  });
  const ids = () =>
    readdirSync(notebook.directory).flatMap((file) => (file.endsWith(".json") ? [file.slice(0, -5)] : []));
  return { tf, notebook, ids };
}

/** An example of the reference pages. */
export function example(path: string): string {
  return readFileSync(new URL(`../examples/${path}`, import.meta.url), "utf8");
}

export const draft: Draft = {
  section: "inbox",
  title: "Found",
  body: null,
  tags: ["home"],
  pinned: false,
  checklist: [],
  reminder: null,
  passphraseHash: null,
};
