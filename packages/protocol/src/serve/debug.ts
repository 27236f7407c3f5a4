import type { ProviderServer } from "../server/provider-server.js";
import type { ProtocolVersion } from "../wire/protocol.js";

/** How to serve a provider that you start yourself, under a debugger or in a test. */
export interface DebugOptions {
  /** The provider's source address, as the configuration has it: `<host>/<namespace>/<type>`. */
  readonly address: string;
  /** Stops the server. Without it, Ctrl-C ends the process. */
  readonly signal?: AbortSignal;
  /** Receives the value for `TF_REATTACH_PROVIDERS`. By default, instructions are printed. */
  readonly onListening?: (reattach: string) => void;
}

export async function serveForDebugging(
  server: ProviderServer,
  version: ProtocolVersion,
  { address, signal, onListening = printInstructions }: DebugOptions,
): Promise<void> {
  const { listen } = await import("./listen.js");
  const listener = await listen(server, { version });
  if (signal?.aborted) return listener.close();
  if (signal) signal.addEventListener("abort", () => listener.close(), { once: true });
  else for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => process.exit(0));

  const Addr = { Network: listener.handshake.network, String: listener.handshake.address };
  onListening(
    JSON.stringify({ [address]: { Protocol: "grpc", ProtocolVersion: version, Pid: process.pid, Test: true, Addr } }),
  );
}

function printInstructions(reattach: string): void {
  const command =
    process.platform === "win32"
      ? `$env:TF_REATTACH_PROVIDERS='${reattach.replaceAll("'", "''")}'`
      : `export TF_REATTACH_PROVIDERS='${reattach.replaceAll("'", "'\\''")}'`;
  process.stdout.write(
    `The provider is running. To make Terraform or OpenTofu use it, run this in their shell:\n\n${command}\n`,
  );
}
