import type { ProtocolVersion } from "../wire/protocol.js";

/** Not a secret: it tells a plugin that it was not started by hand. */
export const magicCookie = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

export interface Endpoint {
  readonly network: "unix" | "tcp";
  /** A path, or `host:port`. */
  readonly address: string;
}

/** What a provider says in its first line on stdout. */
export interface Handshake extends Endpoint {
  readonly version: ProtocolVersion;
  /** DER. Absent without TLS. */
  readonly certificate?: Buffer;
}

export function formatHandshake({ version, network, address, certificate }: Handshake): string {
  // Terraform refuses base64 with padding.
  return `1|${version}|${network}|${address}|grpc|${certificate?.toString("base64").replaceAll("=", "") ?? ""}\n`;
}

/** Throws a `SyntaxError` that says, of the provider, what is wrong with its line. */
export function parseHandshake(line: string, offered: readonly ProtocolVersion[]): Handshake {
  const [core, announced = "", network, address = "", rpc = "netrpc", certificate = ""] = line.trim().split("|", 6);
  if (core !== "1" || network === undefined) throw new SyntaxError(`printed ${quote(line)} instead of a handshake`);
  const version = offered.find((candidate) => String(candidate) === announced);
  if (version === undefined) {
    throw new SyntaxError(`speaks protocol ${quote(announced)}, but was offered ${offered.join(" and ")}`);
  }
  if (rpc !== "grpc") throw new SyntaxError(`speaks ${quote(rpc)} instead of gRPC`);
  if (network !== "unix" && network !== "tcp")
    throw new SyntaxError(`listens on the unknown network ${quote(network)}`);
  if (network === "tcp" ? !isLoopback(address) : address === "" || address.includes("\0")) {
    throw new SyntaxError(`listens on ${quote(address)}, which is not an address on this machine`);
  }
  if (/[^A-Za-z0-9+/=]/.test(certificate)) throw new SyntaxError("sent a certificate that is not base64");
  return {
    version,
    network,
    address,
    certificate: certificate === "" ? undefined : Buffer.from(certificate, "base64"),
  };
}

function isLoopback(address: string): boolean {
  const port = Number(/^(?:127\.0\.0\.1|\[::1\]|localhost):(\d{1,5})$/.exec(address)?.[1]);
  return port > 0 && port < 0x1_0000;
}

function quote(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

/** The endpoint as gRPC names it. */
export function toTarget({ network, address }: Endpoint): string {
  return network === "unix" ? `unix:${address}` : address;
}
