import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { isolatedEnv, type Env } from "../workspace/environment.js";
import { commandOf } from "./source.js";

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const HANDSHAKE = /^1\|(\d+)\|(unix|tcp)\|([^|]+)\|grpc/;

/** A provider that outlives CLI commands. Pass it to a workspace as a provider source. */
export interface RunningProvider {
  readonly reattach: object;
  readonly pid: number;
  /** All that it has written to stderr, where its logs go. */
  log(): string;
  stop(): Promise<void>;
}

export interface StartOptions {
  /** Its whole environment, beside PATH and the like. A workspace's `env` does not reach it. */
  readonly env?: Env;
  /** The protocol versions to offer. By default 5 and 6. */
  readonly protocols?: readonly number[];
}

/**
 * Starts any provider executable or script once, for the CLI to reattach to, which saves three or four launches per
 * command. Every command configures it anew, so it must not serve two configurations (or aliases) at the same time.
 * It runs in a folder of its own, so paths in a configuration must be absolute.
 */
export async function startProvider(executable: string, options: StartOptions = {}): Promise<RunningProvider> {
  const home = await mkdtemp(join(tmpdir(), "acc-"));
  const [program, ...args] = commandOf(resolve(executable));
  const env = isolatedEnv(home, {
    TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: (options.protocols ?? [5, 6]).join(","),
    PLUGIN_UNIX_SOCKET_DIR: home,
    ...options.env,
  });
  const child = spawn(program, args, { cwd: home, env, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (log += text));
  const closed = once(child, "close").catch((error: Error) => (log += error.message));
  const kill = (): void => void child.kill("SIGKILL");
  process.once("exit", kill);

  async function stop(): Promise<void> {
    process.off("exit", kill);
    child.kill("SIGTERM");
    const patience = setTimeout(kill, 2000);
    await closed;
    clearTimeout(patience);
    await rm(home, { recursive: true, force: true });
  }

  const firstLine = once(createInterface(child.stdout), "line", { signal: AbortSignal.timeout(60_000) });
  const line = await Promise.race([firstLine.then(String, () => ""), closed.then(() => "")]);
  const [, version, network, address] = HANDSHAKE.exec(line) ?? [];
  if (address === undefined || child.pid === undefined) {
    await stop();
    throw new Error(`${executable} gave no handshake.\n${line}\n${log}`.trimEnd());
  }
  const reattach = {
    Protocol: "grpc",
    ProtocolVersion: Number(version),
    Pid: child.pid,
    Test: true,
    Addr: { Network: network, String: address },
  };
  return { reattach, pid: child.pid, log: () => log, stop };
}
