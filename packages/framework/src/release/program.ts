import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs a program. If it fails, the error says what for, and what the program printed. */
export async function runProgram(purpose: string, program: string, args: string[], cwd: string): Promise<void> {
  try {
    // On Windows npm is a batch file, which only a shell can start.
    await promisify(execFile)(program, args, { cwd, shell: process.platform === "win32" && program === "npm" });
  } catch (cause) {
    throw new Error(`Could not ${purpose}. ${(cause as Error).message}`, { cause });
  }
}
