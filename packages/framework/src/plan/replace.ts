import type { Attributes, Diagnostics, Nested, Path } from "@terramox/attribute";
import { equals, isUnknown, type Value } from "@terramox/protocol/values";
import { isSingle, layoutOf } from "../schema/layout.js";
import { matchUp } from "../values/matching.js";
import { childOf, entriesOf, isRecord } from "../values/objects.js";

interface Sides {
  readonly config: Value;
  readonly prior: Value;
  readonly plan: Value;
}

/**
 * The attributes whose modifiers ask for a replacement. `plan` is the draft, so a computed value that an update merely
 * makes unknown is no reason. An attribute also changes when an object around it comes, goes or is unknown.
 */
export function replacePaths(
  attributes: Attributes,
  sides: Sides,
  diagnostics: Diagnostics,
  parent: Path = [],
  paired = true,
): Path[] {
  const existed = sides.prior !== null;
  const paths = layoutOf(attributes).replacing.flatMap(({ name, attribute }): Path[] => {
    const values = below(sides, name);
    if (equals(attribute.type, values.plan, values.prior)) return [];
    // In an element without a certain partner, a computed value is unknown only for want of one.
    if (!(paired && existed) && values.config === null && isUnknown(values.plan)) return [];
    const path = [...parent, name];
    const context = { ...values, existed, path, diagnostics: diagnostics.at(...path) };
    if (attribute.planModifiers.some((modifier) => modifier.replace?.(context as never))) return [path];
    return attribute.nested === undefined ? [] : inside(attribute.nested, values, diagnostics, path, paired);
  });
  return paths.length > 0 && !(existed && isRecord(sides.plan)) ? [parent] : paths;
}

function inside(nested: Nested, sides: Sides, diagnostics: Diagnostics, path: Path, paired: boolean): Path[] {
  const { attributes, nesting } = nested;
  if (isSingle(nested)) return replacePaths(attributes, sides, diagnostics, path, paired);
  const differs = (element: Sides): boolean => replacePaths(attributes, element, diagnostics, path, false).length > 0;
  const priors = entriesOf(sides.prior).map(([, element]) => element);
  if (isUnknown(sides.plan)) return [...priors, null].some((prior) => differs({ ...sides, prior })) ? [path] : [];
  if (nesting === "map") {
    const keys = new Set([...entriesOf(sides.prior), ...entriesOf(sides.plan)].map(([key]) => key));
    return [...keys].flatMap((key) => replacePaths(attributes, below(sides, key), diagnostics, [...path, key], paired));
  }
  // An element of a list or a set needs no replacement if some prior element can be updated into it.
  const elements = entriesOf(sides.plan).map(([step]) => below(sides, step));
  const { key } = nested;
  const partners = matchUp(elements.length, priors.length, (index, at) => {
    const element = { ...below(sides, index), prior: priors[at] ?? null };
    const sameKey =
      key === undefined ||
      equals(attributes[key]?.type ?? "dynamic", childOf(element.prior, key), childOf(element.plan, key));
    return sameKey && !differs(element);
  });
  const taken = new Set(partners);
  const replaces =
    elements.some((element, index) => partners[index] === undefined && differs({ ...element, prior: null })) ||
    priors.some((prior, at) => !taken.has(at) && differs({ config: null, plan: null, prior }));
  return replaces ? [path] : [];
}

function below({ config, prior, plan }: Sides, step: string | number): Sides {
  return { config: childOf(config, step), prior: childOf(prior, step), plan: childOf(plan, step) };
}
