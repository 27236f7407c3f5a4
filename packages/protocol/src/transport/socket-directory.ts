import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

// A socket's path may have 103 bytes on macOS. This leaves room for the directory and for the name that a Go provider picks.
const maxParentLength = 70;

/** Makes a directory for a Unix socket that only this user can enter. Gives nothing where there can be none. */
export function createSocketDirectory(): string | undefined {
  if (process.platform === "win32") return undefined;
  for (const candidate of [process.env.PLUGIN_UNIX_SOCKET_DIR, tmpdir(), "/tmp"]) {
    const parent = candidate ? resolve(candidate) : undefined;
    // The path must also survive the handshake line.
    if (parent === undefined || Buffer.byteLength(parent) > maxParentLength || /[|\r\n]/.test(parent)) continue;
    try {
      return mkdtempSync(join(parent, "plugin-"));
    } catch {
      // Missing or read-only: the next one may do.
    }
  }
  return undefined;
}
