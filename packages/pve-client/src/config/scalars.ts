/** Reads `1`, `on`, `yes`, `true` and their opposites, in any case. Undefined for anything else. */
export function parseBoolean(text: string | undefined): boolean | undefined {
  if (/^(1|on|yes|true)$/i.test(text ?? "")) return true;
  if (/^(0|off|no|false)$/i.test(text ?? "")) return false;
  return undefined;
}

/** Spells a value as every Proxmox parameter accepts it: booleans are 1 and 0. */
export function formatValue(value: string | number | boolean): string {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${value} is not a finite number.`);
  return typeof value === "boolean" ? String(Number(value)) : String(value);
}

const UNITS = ["", "K", "M", "G", "T"];

/**
 * Reads a size as Proxmox writes it (`32G`, `1.5T`, `104858K`, bare bytes) into whole bytes, rounding down as it does.
 * Undefined if the text is not a size, or too large to hold exactly.
 */
export function parseSize(text: string | undefined): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)(?:([KMGT])(?:iB)?)?$/.exec(text ?? "") ?? [];
  const bytes = Math.floor(Number(amount) * 1024 ** UNITS.indexOf(unit));
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

/**
 * Writes bytes in the largest unit that divides them evenly: `1536M`, `32G`.
 * @throws RangeError unless `bytes` is a whole number from 0 up.
 */
export function formatSize(bytes: number): string {
  if (!Number.isSafeInteger(bytes) || bytes < 0) throw new RangeError(`${bytes} is not a whole number of bytes.`);
  const power = bytes === 0 ? 0 : UNITS.findLastIndex((_, exponent) => bytes % 1024 ** exponent === 0);
  return `${bytes / 1024 ** power}${UNITS[power]}`;
}
