import { spawn } from "node:child_process";

// `read` fails when our end of the pipe closes, which the kernel sees to however we die.
const script = `
socket=
while IFS= read -r line; do socket=$line; done
kill -TERM "-$1"
for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 "-$1" || break; sleep 0.2; done
kill -KILL "-$1"
[ -z "$2" ] || rm -rf -- "$2"
[ ! -S "$socket" ] || rm -f -- "$socket"
`;

export interface Guardian {
  /** Names a socket to remove as well. */
  adoptSocket(path: string): void;
  release(): void;
}

/**
 * Ends a process group, and removes its directory, once this process is gone: even after SIGKILL, which no handler of
 * ours would see and which Go providers do not notice.
 */
export function guard(group: number, directory: string | undefined): Guardian | undefined {
  // There, the runtime puts children in a job that ends with us.
  if (process.platform === "win32") return undefined;
  const guardian = spawn("/bin/sh", ["-c", script, "guardian", String(group), directory ?? ""], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // In an image without a shell, this is what remains.
  const terminate = (): void => signalGroup(group, "SIGTERM");
  guardian.on("error", () => process.once("exit", terminate));
  guardian.stdin.on("error", () => {});
  return {
    adoptSocket: (path) => void guardian.stdin.write(`${path}\n`),
    release() {
      process.off("exit", terminate);
      guardian.kill("SIGKILL");
    },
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
