import { spawn } from "node:child_process";
import { lstatSync, rmSync } from "node:fs";
import type { Readable } from "node:stream";
import { RpcError, toRpcError } from "../server/error.js";
import { createSocketDirectory } from "../transport/socket-directory.js";
import { guard, signalGroup } from "./guardian.js";
import { splitLines } from "./lines.js";

export interface ChildOptions {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
  readonly onLog: (line: string) => void;
}

/** A provider's process, with its pipes drained for its whole life. */
export interface Child {
  readonly pid: number | undefined;
  /** Its first line on stdout. Stays pending if there is none. */
  readonly firstLine: Promise<string>;
  /** How it ended, as the rest of a sentence about it, with its last words. By then nothing is left of it. */
  readonly ended: Promise<string>;
  /** Has its socket removed when it ends. Older Go providers put it outside the directory that they are given. */
  adoptSocket(path: string): void;
  kill(): Promise<void>;
}

const keptLines = 20;

export function startChild(path: string, options: ChildOptions): Child {
  const { child, directory } = spawnProvider(path, options);
  const { onLog } = options;
  const { pid } = child;
  const guardian = pid === undefined ? undefined : guard(pid, directory);
  let socket: string | undefined;

  const firstLine = new Promise<string>((resolve) => {
    let deliver = (line: string): void => {
      deliver = onLog;
      resolve(line);
    };
    drain(child.stdout, (line) => deliver(line));
  });

  const lastWords: string[] = [];
  drain(child.stderr, (line) => {
    onLog(line);
    if (line.trim() === "" || line.startsWith("{")) return;
    // The start of a crash report says more than its end.
    if (isCrash(line) && !isCrash(lastWords[0])) lastWords.length = 0;
    if (lastWords.length === keptLines && !isCrash(lastWords[0])) lastWords.shift();
    if (lastWords.length < keptLines) lastWords.push(line.slice(0, 500));
  });

  let running = pid !== undefined;
  const killGroup = (): void => {
    if (running && pid !== undefined) signalGroup(pid, "SIGKILL");
  };
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`could not be run: ${error.message}`));
    child.on("exit", (status, signal) => {
      killGroup();
      running = false;
      const finish = (): void => {
        clearTimeout(timer);
        const how = signal === null ? `exited with status ${status}` : `was ended by ${signal}`;
        resolve(lastWords.length === 0 ? `${how}.` : `${how}:\n${lastWords.join("\n")}`);
      };
      // A daemon that left the process group may hold the pipes open for ever.
      const timer = setTimeout(finish, 1000);
      child.on("close", finish);
    });
  }).finally(() => {
    child.stdout.destroy();
    child.stderr.destroy();
    remove(directory);
    if (socket !== undefined && lstatSync(socket, { throwIfNoEntry: false })?.isSocket()) remove(socket);
    guardian?.release();
  });

  return {
    pid,
    firstLine,
    ended,
    adoptSocket(path) {
      socket = path;
      guardian?.adoptSocket(path);
    },
    async kill() {
      killGroup();
      await ended;
    },
  };
}

function spawnProvider(path: string, { args, env, cwd }: ChildOptions) {
  // A directory of ours for its socket, which a provider that is killed cannot remove.
  const directory = createSocketDirectory();
  try {
    const child = spawn(path, args, {
      cwd,
      env: { ...env, PLUGIN_UNIX_SOCKET_DIR: directory },
      stdio: ["ignore", "pipe", "pipe"],
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    return { child, directory };
  } catch (cause) {
    remove(directory);
    throw new RpcError("unavailable", `The provider ${path} could not be run: ${toRpcError(cause).message}`, { cause });
  }
}

function remove(path: string | undefined): void {
  if (path !== undefined) rmSync(path, { recursive: true, force: true });
}

function drain(pipe: Readable, onLine: (line: string) => void): void {
  const lines = splitLines(onLine);
  pipe.on("data", (chunk: Buffer) => lines.write(chunk)).on("end", () => lines.end());
}

function isCrash(line = ""): boolean {
  return line.startsWith("panic: ") || line.startsWith("fatal error: ");
}
