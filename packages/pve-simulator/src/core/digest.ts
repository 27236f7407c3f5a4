import { createHash } from "node:crypto";

/** Stands in for the SHA-1 of the configuration file that would hold `contents`. */
export function digestOf(contents: unknown): string {
  return createHash("sha1").update(JSON.stringify(contents)).digest("hex");
}
