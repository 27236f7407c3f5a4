import { parseDuration } from "../duration.js";
import { SchemaError } from "../schema/schema-error.js";
import { rule, type Validator } from "./validator.js";

/** Inclusive bounds. Either may be left out. */
export interface Bounds {
  readonly min?: number | undefined;
  readonly max?: number | undefined;
}

export function bounded<T>(
  bounds: Bounds,
  phrase: (range: string) => string,
  measure: (value: T) => readonly [least: number, most: number],
): Validator<T> {
  const { min = -Infinity, max = Infinity } = bounds;
  if (!(min <= max) || (min === -Infinity && max === Infinity)) {
    throw new SchemaError(`The bounds ${min} and ${max} allow either nothing or everything.`);
  }
  let range = min === max ? `exactly ${min}` : `between ${min} and ${max}`;
  if (min === -Infinity) range = `at most ${max}`;
  if (max === Infinity) range = `at least ${min}`;
  return rule(phrase(range), (value) => {
    const [least, most] = measure(value);
    return most >= min && least <= max;
  });
}

const quote = (values: readonly (string | number)[]): string => values.map((value) => JSON.stringify(value)).join(", ");

/** One of a closed list. */
export function oneOf(...allowed: readonly string[]): Validator<string>;
export function oneOf(...allowed: readonly number[]): Validator<number>;
export function oneOf(...allowed: readonly (string | number)[]): Validator<string | number> {
  if (allowed.length === 0) throw new SchemaError("oneOf needs at least one value.");
  return rule(`must be one of ${quote(allowed)}`, (value) => allowed.includes(value));
}

/** Anything but these. */
export function noneOf(...refused: readonly string[]): Validator<string>;
export function noneOf(...refused: readonly number[]): Validator<number>;
export function noneOf(...refused: readonly (string | number)[]): Validator<string | number> {
  return rule(
    `must not be ${refused.length > 1 ? "any of " : ""}${quote(refused)}`,
    (value) => !refused.includes(value),
  );
}

/** A number within bounds. */
export function range(bounds: Bounds): Validator<number> {
  return bounded(
    bounds,
    (allowed) => `must be ${allowed}`,
    (value) => [value, value],
  );
}

/** A whole number. */
export function integer(): Validator<number> {
  return rule("must be a whole number", Number.isInteger);
}

/** A string whose length, in code points, is within bounds. */
export function length(bounds: Bounds): Validator<string> {
  return bounded(
    bounds,
    (allowed) => `must have a length of ${allowed}`,
    (value) => {
      const { length } = Array.from(value);
      return [length, length];
    },
  );
}

/** A string in which the pattern is found. `requirement` says so in the user's words: "must be a DNS name". */
export function matches(pattern: RegExp, requirement = `must match ${String(pattern)}`): Validator<string> {
  // Unlike `test`, `search` keeps no position in a global pattern.
  return rule(requirement, (value) => value.search(pattern) >= 0);
}

/** A string that `parseDuration` accepts. */
export function duration(): Validator<string> {
  return rule('must be a duration such as "30s", "10m" or "1h30m"', (value) => parseDuration(value) !== undefined);
}
