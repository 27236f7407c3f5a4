import { PveError } from "../errors/error.js";
import type { TlsOptions } from "../options.js";

/** Checks the options, and spells the fingerprint as the runtime does: `AB:CD:…`. */
export function parseTlsOptions({ ca, fingerprint, insecure, minVersion = "1.2" }: TlsOptions = {}): TlsOptions {
  if (ca !== undefined && !/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/.test(ca)) {
    throw new PveError("invalid_argument", "The CA certificate must be PEM text, from -----BEGIN CERTIFICATE----- on.");
  }
  const digits = fingerprint?.replace(/[:\s]/g, "").toUpperCase();
  if (digits !== undefined && !/^[0-9A-F]{64}$/.test(digits)) {
    throw new PveError("invalid_argument", "The fingerprint must be a SHA-256 hash: 32 pairs of hexadecimal digits.");
  }
  if (!/^1\.[0-3]$/.test(minVersion)) {
    throw new PveError("invalid_argument", "The lowest TLS version must be 1.0, 1.1, 1.2 or 1.3.");
  }
  return { ca, fingerprint: digits?.replace(/..(?!$)/g, "$&:"), insecure, minVersion };
}
