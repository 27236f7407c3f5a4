import type { ProviderServer } from "../server/provider-server.js";
import type { ProtocolVersion } from "../wire/protocol.js";

/** Options of `launch`. */
export interface LaunchOptions {
  readonly args?: readonly string[];
  /** Added to this process's environment. `undefined` removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
  /** The versions to offer: both by default. */
  readonly protocols?: readonly ProtocolVersion[];
  /** Milliseconds that the provider has to start: 30,000 by default, which is half of what Terraform allows. */
  readonly startTimeout?: number;
  /** Gives up starting. It has no effect on a provider that has started. */
  readonly signal?: AbortSignal;
  /** Receives each line that the provider logs or prints. By default they go to stderr, and so to Terraform's log. */
  readonly onLog?: (line: string) => void;
}

/** A provider in a process of its own. Its methods throw an `RpcError` for a gRPC error. */
export interface LaunchedProvider extends ProviderServer {
  /** The negotiated version. With 5, the methods of state stores are missing. */
  readonly protocol: ProtocolVersion;
  readonly pid: number;
  /** Asks the provider to exit, kills it after two seconds, and resolves when it is gone. Never rejects. */
  close(): Promise<void>;
}

/**
 * Runs a provider executable of either protocol and connects to it over mutual TLS. The provider ends with `close`, or
 * with this process. If it cannot start, this rejects with an `RpcError` that says why, which a mux shows as a diagnostic.
 *
 * Like Terraform, call `getProviderSchema` first, unless the provider announces `getProviderSchemaOptional`.
 */
export async function launch(path: string, options: LaunchOptions = {}): Promise<LaunchedProvider> {
  // A provider that only serves never loads the client's side.
  const { start } = await import("./start.js");
  return start(path, options);
}
