import { chmod, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { RecordedSchemas } from "../command/recorded-schemas.js";
import { withCodeCache } from "./code-cache.js";
import { leanGrpc } from "./lean-grpc.js";
import { NOTICES_FILE, noticesFor } from "./notices.js";
import { readProject, type Project, type ProjectOptions } from "./project.js";
import { recordSchemas } from "./record-schemas.js";

export interface Compiled {
  /** Minified CommonJS that requires only Node's own modules. */
  readonly code: string;
  /** The licences of the packages in it. */
  readonly notices: string;
}

export async function compile(project: Project): Promise<Compiled> {
  const compiled = await compileWith(project, undefined);
  return project.staticSchemas ? compileWith(project, await recordSchemas(compiled.code)) : compiled;
}

async function compileWith(
  { directory, entry, conditions }: Project,
  schemas: RecordedSchemas | undefined,
): Promise<Compiled> {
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
    define: { TERRAMOX_RECORDED_SCHEMAS: JSON.stringify(schemas) ?? "undefined" },
    plugins: [leanGrpc],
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
