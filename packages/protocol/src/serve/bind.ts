import { once } from "node:events";
import { rmdirSync, unlinkSync } from "node:fs";
import type { AddressInfo, ListenOptions, Server } from "node:net";
import { join } from "node:path";
import type { Endpoint } from "../transport/handshake.js";
import { createSocketDirectory } from "../transport/socket-directory.js";

/** Listens on a fresh Unix socket, or else on a loopback port. The socket goes with `close`, or when the process exits. */
export async function bind(server: Server): Promise<{ endpoint: Endpoint; close(): void }> {
  const directory = createSocketDirectory();
  const path = directory && join(directory, "socket");
  const removeSocket = (): void => {
    if (path) attempt(() => unlinkSync(path));
    if (directory) attempt(() => rmdirSync(directory));
  };
  process.once("exit", removeSocket);
  const close = (): void => {
    server.close();
    process.off("exit", removeSocket);
    removeSocket();
  };
  // Some file systems, such as those shared into a virtual machine, cannot hold a socket.
  if (path && (await tryToListen(server, { path }))) return { endpoint: { network: "unix", address: path }, close };
  return { endpoint: { network: "tcp", address: `127.0.0.1:${await bindPort(server)}` }, close };
}

async function bindPort(server: Server): Promise<number> {
  const first = Number(process.env.PLUGIN_MIN_PORT) || 0;
  const last = Math.max(first, Number(process.env.PLUGIN_MAX_PORT) || 0);
  for (let port = first; port <= last; port++) {
    if (await tryToListen(server, { host: "127.0.0.1", port })) return (server.address() as AddressInfo).port;
  }
  throw new Error(`Cannot listen on a Unix socket, nor on a port from ${first} to ${last}.`);
}

function tryToListen(server: Server, options: ListenOptions): Promise<boolean> {
  return once(server.listen(options), "listening").then(
    () => true,
    () => false,
  );
}

function attempt(cleanUp: () => void): void {
  try {
    cleanUp();
  } catch {
    // It is gone already.
  }
}
