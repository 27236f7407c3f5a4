import type { Unknown } from "@terramox/protocol/values";
import { deepEqual, isDefined } from "../diff.js";
import { bounded, type Bounds } from "./scalars.js";
import { rule, runValidators, type Validator, type ValidatorContext } from "./validator.js";

type Collection<T> = readonly T[] | Readonly<Record<string, T>>;

/** A list, set or map whose number of elements is within bounds. */
export function size(bounds: Bounds): Validator<Collection<unknown>> {
  return bounded(
    bounds,
    (allowed) => `must have a size of ${allowed}`,
    (value) => {
      const elements = Object.values(value);
      // The unknown elements of a set may turn out to be duplicates.
      const known = Array.isArray(value) ? elements.filter((element) => deepEqual(element, element)) : elements;
      return [known.length, elements.length];
    },
  );
}

/** A list in which no element is repeated. */
export function unique(): Validator<readonly unknown[]> {
  return rule("must not repeat an element", (elements) =>
    elements.every((element, index) => !elements.slice(0, index).some((earlier) => deepEqual(earlier, element))),
  );
}

function below({ path, diagnostics, ...rest }: ValidatorContext, step: string | number): ValidatorContext {
  return { ...rest, path: [...path, step], diagnostics: diagnostics.at(step) };
}

function describe(subject: string, validators: readonly Validator<never>[]): { description: string | undefined } {
  const sentences = validators.flatMap(({ description }) => (description === undefined ? [] : [description]));
  return { description: sentences.length === 0 ? undefined : `${subject}: ${sentences.join(" ")}` };
}

/** Runs validators on each element of a list, set or map that is known and not null. */
export function each<T>(...validators: readonly Validator<T>[]): Validator<Collection<NoInfer<T> | Unknown | null>> {
  const validate = (value: Collection<T | Unknown | null>, context: ValidatorContext): void => {
    for (const [key, element] of Object.entries(value)) {
      if (!isDefined(element)) continue;
      // An index says little of an element of a set.
      const shown = typeof element === "string" || typeof element === "number" ? context.quote?.(element) : undefined;
      runValidators(validators, element, below(context, Array.isArray(value) ? Number(key) : key), shown);
    }
  };
  return Object.assign(validate, describe("Each element", validators));
}

/** Runs validators on each key of a map, also where the element is unknown. */
export function keys(...validators: readonly Validator<string>[]): Validator<Readonly<Record<string, unknown>>> {
  const validate = (value: Readonly<Record<string, unknown>>, context: ValidatorContext): void => {
    for (const key of Object.keys(value)) {
      const place = below(context, key);
      for (const validator of validators) {
        const problem = validator(key, place);
        if (typeof problem === "string")
          place.diagnostics.error("Invalid key", `The key ${JSON.stringify(key)} ${problem}.`);
      }
    }
  };
  return Object.assign(validate, describe("Each key", validators));
}
