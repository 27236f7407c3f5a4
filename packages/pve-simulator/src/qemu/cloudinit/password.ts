import { createHash } from "node:crypto";
import type { Random } from "../../core/random.js";

const cryptAlphabet = (bytes: Buffer): string => bytes.toString("base64").replaceAll("+", ".").replace(/=+$/, "");

/** A salted hash in the form of SHA-256 crypt, though no guest could check it. A hash is kept as it is. */
export function hashPassword(password: string, random: Random): string {
  if (/^\$([156]|2[ay])(\$.+){2}/.test(password)) return password;
  const salt = cryptAlphabet(random.bytes(6));
  return `$5$${salt}$${cryptAlphabet(
    createHash("sha256")
      .update(salt + password)
      .digest(),
  )}`;
}
