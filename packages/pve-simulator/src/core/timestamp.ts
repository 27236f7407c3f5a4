import type { Clock } from "./clock.js";

/** The time as task logs write it, `2026-12-25 09:31:55`. */
export function timestamp(clock: Clock): string {
  return new Date(clock.now()).toISOString().slice(0, 19).replace("T", " ");
}
