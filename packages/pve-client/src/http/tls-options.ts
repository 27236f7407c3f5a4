import { PveError } from "../errors/error.js";
import type { TlsOptions } from "../options.js";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;

/** Checks the options, and spells the fingerprint as the runtime does: `AB:CD:…`. */
export function parseTlsOptions({ ca, fingerprint, insecure, minVersion = "1.2" }: TlsOptions = {}): TlsOptions {
  const digits = fingerprint?.replace(/[:\s]/g, "").toUpperCase();
  if (digits !== undefined && !/^[0-9A-F]{64}$/.test(digits)) {
    throw new PveError("invalid_argument", "The fingerprint must be a SHA-256 hash: 32 pairs of hexadecimal digits.");
  }
  if (!/^1\.[0-3]$/.test(minVersion)) {
    throw new PveError("invalid_argument", "The lowest TLS version must be 1.0, 1.1, 1.2 or 1.3.");
  }
  return {
    ca: ca === undefined ? ca : parseCertificates(ca),
    fingerprint: digits?.replace(/..(?!$)/g, "$&:"),
    insecure,
    minVersion,
  };
}

/**
 * Gives PEM its lines back. Heredocs indent them, and shells and CI variables turn their ends into spaces or a written
 * `\n`. The runtime would pass over such a certificate without a word, and then distrust the server.
 */
function parseCertificates(text: string): string {
  if (text.search(CERTIFICATE) < 0) {
    throw new PveError("invalid_argument", "The CA certificate must be PEM text, from -----BEGIN CERTIFICATE----- on.");
  }
  return text.replace(CERTIFICATE, (_, body: string) => {
    const lines = body.replace(/\\[rn]|\s/g, "").replace(/.{1,64}/g, "$&\n");
    return `\n-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  });
}
