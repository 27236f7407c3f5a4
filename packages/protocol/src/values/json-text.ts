import { ValueError } from "./error.js";
import { maxDepth, tooDeep } from "./limits.js";
import { parseNumber } from "./number.js";
import type { Value } from "./value.js";

/**
 * Reads JSON without a type: arrays, records and numbers that lose no digit. For state whose schema is not at hand.
 * Throws a `ValueError` if it is not JSON.
 */
export function parseJson(json: Uint8Array | string): Value {
  const text = typeof json === "string" ? json : Buffer.from(json.buffer, json.byteOffset, json.length).toString();
  const numbers = findNumbers(text);
  try {
    const parsed = JSON.parse(text) as Value;
    return numbers.some(({ token }) => token.length > 15 || /e/i.test(token)) ? parseExactly(text, numbers) : parsed;
  } catch (error) {
    // The engine's message quotes the text, which may hold secrets.
    throw error instanceof SyntaxError ? new ValueError("not valid JSON") : error;
  }
}

interface NumberToken {
  readonly start: number;
  readonly token: string;
}

/** `JSON.parse` rounds numbers before a reviver sees them, so it is given each number's index in place of the number. */
function parseExactly(text: string, numbers: readonly NumberToken[]): Value {
  let indexed = "";
  let end = 0;
  numbers.forEach(({ start, token }, index) => {
    indexed += text.slice(end, start) + index;
    end = start + token.length;
  });
  return JSON.parse(indexed + text.slice(end), (_key, value: unknown) =>
    typeof value === "number" ? parseNumber(numbers[value]?.token ?? "") : value,
  ) as Value;
}

const [quote, backslash, minus, zero, nine] = [0x22, 0x5c, 0x2d, 0x30, 0x39];
const numberToken = /[-+.\deE]+/y;

/** Also refuses deep nesting, before the engine spends memory on it. */
function findNumbers(text: string): NumberToken[] {
  const numbers: NumberToken[] = [];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      at = closingQuote(text, at);
    } else if (code === minus || (code >= zero && code <= nine)) {
      numberToken.lastIndex = at;
      numberToken.test(text);
      numbers.push({ start: at, token: text.slice(at, numberToken.lastIndex) });
      at = numberToken.lastIndex - 1;
    } else if (code === 0x5b || code === 0x7b) {
      // One level of a type takes two of JSON: ["object",{…}].
      if (++depth > 2 * maxDepth + 2) throw tooDeep();
    } else if (code === 0x5d || code === 0x7d) {
      depth--;
    }
  }
  return numbers;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === backslash) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
