import { writeSync } from "node:fs";

/** Makes this process behave as Terraform expects of a plugin. */
export function becomePlugin(): void {
  redirectStdout();
  // Ctrl-C reaches the whole process group. Terraform follows it with StopProvider, and waits for the state so far.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => process.exit(143));
  process.on("uncaughtException", panic);
  process.on("unhandledRejection", panic);
  exitWithParent();
}

/** Of a dead provider's stderr, Terraform shows only what follows this prefix. */
function panic(error: unknown): never {
  try {
    writeSync(2, `\npanic: ${describeCrash(error)}\n`);
  } finally {
    process.exit(2);
  }
}

/** No properties: those of an error, or of any other object, often hold requests with their credentials. */
function describeCrash(error: unknown): string {
  if (error instanceof Error) return error.stack ?? error.message;
  return typeof error === "object" && error !== null ? "an object that is not an Error was thrown" : String(error);
}

const printers = [
  "log",
  "info",
  "debug",
  "dir",
  "dirxml",
  "table",
  "trace",
  "count",
  "countReset",
  "group",
  "groupCollapsed",
  "groupEnd",
  "time",
  "timeLog",
  "timeEnd",
] as const;

/** Output before the handshake breaks the launch, and a long line after it hangs Terraform. */
function redirectStdout(): void {
  process.stdout.write = ((...args: Parameters<typeof process.stderr.write>) =>
    process.stderr.write(...args)) as typeof process.stdout.write;
  // Bun's console does not go through process.stdout.
  let toStderr: Console | undefined;
  for (const name of printers) {
    console[name] = (...args: unknown[]) => {
      toStderr ??= new console.Console(process.stderr);
      (toStderr[name] as (...args: unknown[]) => void)(...args);
    };
  }
}

/** Nobody ends the plugins of a Terraform that was killed. */
function exitWithParent(): void {
  const parent = process.ppid;
  setInterval(() => {
    if (process.ppid !== parent || !exists(parent)) process.exit(1);
  }, 500).unref();
}

/** Windows does not give an orphan a new parent. */
function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
