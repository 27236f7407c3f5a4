import { roundUp, type Volume } from "./volume.js";

/** The space that every storage reports. It never runs out. */
export const capacity = { total: 270553174016, used: 32561741824, avail: 237991432192 };

/** The bytes that a volume occupies. Images are sparse. */
export function usedBytes({ file, written, size }: Volume): number {
  return roundUp(file ? file.length : Math.max(written, Math.min(size, 1)), 4096);
}
