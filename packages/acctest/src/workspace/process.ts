import { spawn } from "node:child_process";
import { once } from "node:events";

export interface ProcessOptions {
  /** When this resolves, the CLI and its providers get SIGINT, as from Ctrl-C in a terminal. */
  readonly interruptOn?: Promise<unknown>;
  /** Another signal for `interruptOn` to send: SIGKILL stands for a crash. */
  readonly interruptWith?: NodeJS.Signals;
  /** In milliseconds. After it the CLI is killed and the call throws. By default five minutes. */
  readonly timeout?: number;
}

export interface ProcessResult {
  /** `null` if a signal ended the process. */
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end. Throws only if it cannot start, runs out of time, or `interruptOn` rejects. */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions & { readonly cwd: string; readonly env: NodeJS.ProcessEnv },
): Promise<ProcessResult> {
  const { cwd, env, interruptOn, interruptWith = "SIGINT", timeout = 300_000 } = options;
  // Only a command that will be interrupted gets a process group: the others must still hear the user's own Ctrl-C.
  const detached = interruptOn !== undefined;
  const child = spawn(program, args, { cwd, env, detached, stdio: ["ignore", "pipe", "pipe"] });
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));

  function send(signal: NodeJS.Signals): void {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    process.kill(detached ? -child.pid : child.pid, signal);
  }
  let failure: Error | undefined;
  function abandon(error: Error): void {
    failure = error;
    send("SIGKILL");
  }
  interruptOn?.then(() => send(interruptWith), abandon);
  const timer = setTimeout(
    () => abandon(new Error(`"${args.join(" ")}" did not end within ${timeout} ms.\n${stdout}${stderr}`)),
    timeout,
  );
  await once(child, "close").finally(() => clearTimeout(timer));
  if (failure !== undefined) throw failure;
  return { exitCode: child.exitCode, stdout, stderr };
}
