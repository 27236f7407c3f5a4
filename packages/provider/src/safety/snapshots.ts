import { createHash } from "node:crypto";
import type { PendingReading } from "@terramox/pve-client";

/** Proxmox stores notes as comments, with controls, `%`, `:` and all beyond ASCII percent-encoded. */
const toComment = (line: string): string => `#${line.replace(/[^ -$&-9;-~]+/g, encodeURIComponent)}\n`;

/**
 * False only if a guest certainly has no snapshot, which saves the request for their list. No key tells: `parent` goes
 * when that snapshot is deleted, and its other children stay. But the digest is the SHA-1 of the config file, snapshots
 * included, so a file that the config alone makes up has none.
 */
export function mayHaveSnapshots({ current: { description, ...settings }, digest }: PendingReading): boolean {
  const comments = description?.trimEnd().split("\n").map(toComment) ?? [];
  const lines = Object.keys(settings)
    .sort()
    .map((key) => `${key}: ${settings[key]}\n`);
  return (
    createHash("sha1")
      .update([...comments, ...lines].join(""))
      .digest("hex") !== digest
  );
}
