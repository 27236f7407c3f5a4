import { accessSync, constants, existsSync, statSync } from "node:fs";
import { chmod, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";

/** Where fetched programs are kept. */
export interface ToolOptions {
  /** By default `TERRAMOX_TOOLS`, else `.tools` in the working directory. */
  readonly directory?: string;
}

export const EXE = process.platform === "win32" ? ".exe" : "";

export function toolsDirectory(options: ToolOptions): string {
  return resolve(options.directory ?? (process.env.TERRAMOX_TOOLS || ".tools"));
}

/** The first executable of this name on PATH. */
export function findOnPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== "");
  return folders.map((folder) => resolve(folder, name + EXE)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const running = new Map<string, Promise<string>>();

/**
 * Makes sure that `target` exists. `fetchInto` puts the program in a scratch folder and returns its path. It is then
 * renamed into place, so that other processes doing the same see either nothing or a whole file.
 */
export function keepTool(target: string, fetchInto: (scratch: string) => Promise<string>): Promise<string> {
  if (existsSync(target)) return Promise.resolve(target);
  const job = running.get(target) ?? place(target, fetchInto).finally(() => running.delete(target));
  running.set(target, job);
  return job;
}

async function place(target: string, fetchInto: (scratch: string) => Promise<string>): Promise<string> {
  await mkdir(dirname(target), { recursive: true });
  const scratch = await mkdtemp(join(dirname(target), ".fetch-"));
  try {
    const fetched = await fetchInto(scratch);
    await chmod(fetched, 0o755);
    await rename(fetched, target);
    return target;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
