const milliseconds: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Parses a duration such as `"30m"`, `"1h30m"`, `"1.5s"`, `"250ms"` or `"0"` to milliseconds. Undefined if it is none. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  const part = /(\d+(?:\.\d*)?|\.\d+)(ms|s|m|h)/y;
  let total = 0;
  do {
    const [, amount, unit = ""] = part.exec(text) ?? [];
    const scale = milliseconds[unit];
    if (scale === undefined) return undefined;
    total += Number(amount) * scale;
  } while (part.lastIndex < text.length);
  return total <= Number.MAX_SAFE_INTEGER ? Math.round(total) : undefined;
}
