import { chmod, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { withCodeCache } from "./code-cache.js";
import { NOTICES_FILE, noticesFor } from "./notices.js";
import { readProject, type Project, type ProjectOptions } from "./project.js";

export interface Compiled {
  /** Minified CommonJS that requires only Node's own modules. */
  readonly code: string;
  /** The licences of the packages in it. */
  readonly notices: string;
}

export async function compile({ directory, entry, conditions }: Project): Promise<Compiled> {
  const { build } = await import("esbuild").catch((cause: unknown) => {
    throw new Error("Bundling needs esbuild: add it to your devDependencies.", { cause });
  });
  const { outputFiles, metafile } = await build({
    absWorkingDir: directory,
    entryPoints: [entry],
    conditions: [...conditions],
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    // V8's code cache and Bun's bytecode both need CommonJS, and a cached script cannot call import().
    format: "cjs",
    supported: { "dynamic-import": false },
    mainFields: ["module", "main"],
    lineLimit: 500,
    legalComments: "none",
    logLevel: "warning",
    // A library that was built in chunks imports some of them for nothing.
    logOverride: { "ignored-bare-import": "silent" },
    metafile: true,
    write: false,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  return {
    code: outputFiles.map(({ text }) => text.replace(/^#!.*\n/, "")).join(""),
    notices: await noticesFor(inputs.map((input) => join(directory, input))),
  };
}

/** Writes a provider's command as one script for Node, where its package's `bin` points, and gives that path. */
export async function buildBundle(options: ProjectOptions = {}): Promise<string> {
  const project = await readProject(options);
  const { code, notices } = await compile(project);
  await mkdir(dirname(project.bundle), { recursive: true });
  await writeFile(join(dirname(project.bundle), NOTICES_FILE), notices);
  await writeFile(project.bundle, withCodeCache(code, project.command));
  await chmod(project.bundle, 0o755);
  return project.bundle;
}
