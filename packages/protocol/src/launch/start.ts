import type { Client, ServiceError } from "@grpc/grpc-js";
import { levelFromEnvironment } from "../logger.js";
import { RpcError, statusCodes, toRpcError } from "../server/error.js";
import { createCertificate } from "../transport/certificate.js";
import { magicCookie, parseHandshake } from "../transport/handshake.js";
import { checkVersions, loadProtocol } from "../wire/protocol.js";
import { startChild, type Child } from "./child.js";
import { createRemoteServer } from "./client.js";
import { checkConnection, createClient, drainStdio, requestShutdown } from "./connect.js";
import type { LaunchedProvider, LaunchOptions } from "./launch.js";

export async function start(path: string, options: LaunchOptions): Promise<LaunchedProvider> {
  const { args = [], cwd, startTimeout = 30_000, signal } = options;
  const onLog = options.onLog ?? ((line) => void process.stderr.write(`${line}\n`));
  const offered = checkVersions(options.protocols);
  const certificate = createCertificate();
  // Go providers spend half of their time on trace logs, even when nobody reads them.
  const unread = options.onLog === undefined && levelFromEnvironment() === "off";
  const env = {
    ...(unread && { TF_LOG_SDK: "off", TF_LOG_PROVIDER: "off" }),
    ...process.env,
    PLUGIN_MIN_PORT: "10000",
    PLUGIN_MAX_PORT: "25000",
    ...options.env,
    TF_PLUGIN_MAGIC_COOKIE: magicCookie,
    PLUGIN_PROTOCOL_VERSIONS: offered.join(),
    PLUGIN_CLIENT_CERT: certificate.pem.toString(),
    PLUGIN_MULTIPLEX_GRPC: undefined,
  };

  const child = startChild(path, { args, env, cwd, onLog });
  const limit = createLimit(startTimeout, signal);
  const failed = Promise.race([child.ended, limit.reached]).then((why) => Promise.reject(new Error(why)));
  let grpc: Client | undefined;
  try {
    const handshake = parseHandshake(await Promise.race([child.firstLine, failed]), offered);
    const client = (grpc = createClient(handshake, certificate));
    const [protocol] = await Promise.race([
      Promise.all([loadProtocol(handshake.version), checkConnection(client)]),
      failed,
    ]);
    if (handshake.network === "unix") child.adoptSocket(handshake.address);
    drainStdio(client, onLog);
    let closing: Promise<void> | undefined;
    return {
      ...createRemoteServer(client, protocol, (error) => explain(error, path, child, closing !== undefined)),
      protocol: handshake.version,
      pid: child.pid ?? 0,
      close: () => (closing ??= close(client, child)),
    };
  } catch (error) {
    grpc?.close();
    await child.kill();
    const code = signal?.aborted ? "cancelled" : "unavailable";
    throw new RpcError(code, `The provider ${path} ${toRpcError(error).message}`, { cause: error });
  } finally {
    limit.clear();
  }
}

function createLimit(milliseconds: number, signal: AbortSignal | undefined) {
  let clear = (): void => {};
  const reached = new Promise<string>((resolve) => {
    const abort = (): void => resolve("was no longer wanted before it had started.");
    const timer = setTimeout(
      resolve,
      Math.min(milliseconds, 2 ** 31 - 1),
      `did not start within ${milliseconds / 1000} s.`,
    );
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    clear = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
  });
  return { reached, clear };
}

async function close(grpc: Client, child: Child): Promise<void> {
  requestShutdown(grpc);
  await endWithin(2000, child);
  await child.kill();
  grpc.close();
}

/** "Connection dropped" helps nobody, so a call that fails with its provider tells how that ended. */
async function explain(error: ServiceError, path: string, child: Child, closed: boolean): Promise<RpcError> {
  if (closed) return new RpcError("unavailable", `The provider ${path} was closed.`, { cause: error });
  const code = statusCodes[error.code];
  const mayHaveDied = code === "unavailable" || code === "internal" || error.details === "Call cancelled";
  const ending = mayHaveDied ? await endWithin(500, child) : undefined;
  if (ending !== undefined) return new RpcError("unavailable", `The provider ${path} ${ending}`, { cause: error });
  return code === undefined || code === "ok" ? toRpcError(error) : new RpcError(code, error.details, { cause: error });
}

function endWithin(milliseconds: number, child: Child): Promise<string | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), milliseconds);
    void child.ended.then(resolve).finally(() => clearTimeout(timer));
  });
}
