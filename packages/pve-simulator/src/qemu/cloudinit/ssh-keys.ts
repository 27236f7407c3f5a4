import { unescape } from "node:querystring";
import { fail } from "../../core/errors.js";

/** The lines of a percent-encoded `sshkeys` that are not blank. */
export function sshKeyLines(encoded: string): string[] {
  return unescape(encoded)
    .split("\n")
    .filter((line) => line.trim() !== "");
}

/** Each line must hold a public key that `ssh-keygen` could read. */
export function checkSshKeys(encoded: string): void {
  if (!sshKeyLines(encoded).every(holdsKey)) fail("SSH public key validation error");
}

function holdsKey(line: string): boolean {
  const [, type, blob = ""] =
    /^(?!\s*#)(?:.*?\s)??((?:ssh|ecdsa|sk)-\S+)\s+([A-Za-z0-9+/]+=*)(?:\s|$)/.exec(line) ?? [];
  if (type?.endsWith("-cert-v01@openssh.com")) return Buffer.from(blob, "base64").includes(type);
  const [name, ...parts] = fieldsOf(Buffer.from(blob, "base64"));
  if (type === undefined || name?.toString() !== type) return false;
  const [first = 0, second = 0] = parts.map((part) => part.length);
  const applications = type.startsWith("sk-") ? 1 : 0;
  if (type.includes("ssh-ed25519")) return parts.length === 1 + applications && first === 32;
  if (type.includes("ecdsa-sha2-")) return parts.length === 2 + applications && [65, 97, 133].includes(second);
  return type === "ssh-rsa" && parts.length === 2 && second >= 128;
}

/** The length-prefixed fields of a key, or none if they do not add up. */
function fieldsOf(blob: Buffer): Buffer[] {
  const fields: Buffer[] = [];
  for (let offset = 0; offset < blob.length;) {
    const end = offset + 4 > blob.length ? Infinity : offset + 4 + blob.readUInt32BE(offset);
    if (end > blob.length) return [];
    fields.push(blob.subarray(offset + 4, end));
    offset = end;
  }
  return fields;
}
