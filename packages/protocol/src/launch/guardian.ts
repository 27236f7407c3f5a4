import { spawn } from "node:child_process";

// `read` returns when our end of the pipe closes, which the kernel sees to however we die.
const script = `
read _
kill -TERM "-$1"
for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 "-$1" || break; sleep 0.2; done
kill -KILL "-$1"
[ -z "$2" ] || rm -rf -- "$2"
`;

/**
 * Ends a process group, and removes its directory, once this process is gone: even after SIGKILL, which no handler of
 * ours would see and which Go providers do not notice. Returns a function that calls it off.
 */
export function guard(group: number, directory: string | undefined): () => void {
  // There, the runtime puts children in a job that ends with us.
  if (process.platform === "win32") return () => {};
  const guardian = spawn("/bin/sh", ["-c", script, "guardian", String(group), directory ?? ""], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // In an image without a shell, this is what remains.
  const terminate = (): void => signalGroup(group, "SIGTERM");
  guardian.on("error", () => process.once("exit", terminate));
  return () => {
    process.off("exit", terminate);
    guardian.kill("SIGKILL");
  };
}

/** Reaches whatever the provider started too, such as the program behind a wrapper script. */
export function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(process.platform === "win32" ? group : -group, signal);
  } catch {
    // Nothing is left of it.
  }
}
