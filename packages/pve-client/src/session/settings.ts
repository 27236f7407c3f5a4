import { PveError } from "../errors/error.js";
import { parseEndpoint } from "../http/endpoint.js";
import type { TransportOptions } from "../http/exchange.js";
import { parseTlsOptions } from "../http/tls-options.js";
import type { ClientOptions, RetryOptions } from "../options.js";

export interface Settings extends TransportOptions, Required<RetryOptions>, Pick<ClientOptions, "credentials" | "log"> {
  readonly maxConcurrentRequests: number;
}

/** Checks the options and fills in their defaults. */
export function parseSettings(options: ClientOptions): Settings {
  const given = { ...options, ...options.retry };
  function whole(name: keyof typeof given, min: number, fallback: number): number {
    const value = given[name] ?? fallback;
    // Timers overflow beyond 31 bits.
    if (typeof value === "number" && Number.isInteger(value) && value >= min && value < 2 ** 31) return value;
    throw new PveError("invalid_argument", `${name} must be a whole number from ${min} to ${2 ** 31 - 1}.`);
  }
  return {
    endpoint: parseEndpoint(options.endpoint),
    credentials: options.credentials,
    tls: parseTlsOptions(options.tls),
    env: options.env ?? process.env,
    log: options.log,
    maxConcurrentRequests: whole("maxConcurrentRequests", 1, 10),
    connectTimeoutMs: whole("connectTimeoutMs", 1, 15_000),
    idleTimeoutMs: whole("idleTimeoutMs", 1, 90_000),
    maxResponseBytes: whole("maxResponseBytes", 1, 64 * 2 ** 20),
    attempts: whole("attempts", 1, 4),
    delayMs: whole("delayMs", 0, 200),
    maxDelayMs: whole("maxDelayMs", 0, 5000),
    taskOutageMs: whole("taskOutageMs", 0, 120_000),
  };
}
