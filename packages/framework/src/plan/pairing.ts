import type { AnyAttribute, Attributes, Nested } from "@terramox/attribute";
import { equals, type Value } from "@terramox/protocol/values";
import { isSingle, layoutOf } from "../schema/layout.js";
import { defaultOf } from "../values/defaults.js";
import { matchUp } from "../values/matching.js";
import { childOf, entriesOf, isList, isRecord } from "../values/objects.js";
import { meansTheSame } from "../values/semantic.js";

/**
 * For each configured element of a list or a set, the index of the prior element that it stands for, if any. Elements
 * pair by their key or else by all that is configured; a position only chooses among equals.
 */
export function pairElements(
  nested: Nested,
  config: readonly Value[],
  prior: readonly Value[],
): (number | undefined)[] {
  const { attributes, key } = nested;
  const keyAttribute = key === undefined ? undefined : attributes[key];
  const same = (element: Value, candidate: Value): boolean =>
    key === undefined || keyAttribute === undefined
      ? describesObject(attributes, element, candidate)
      : describes(keyAttribute, childOf(element, key), childOf(candidate, key));

  const fits = (index: number, at: number): boolean => same(config[index] ?? null, prior[at] ?? null);
  return matchUp(config.length, prior.length, fits, nested.nesting === "list");
}

/** Whether the configuration could be what the prior object was made from. */
function describesObject(attributes: Attributes, config: Value, prior: Value): boolean {
  if (!isRecord(config) || !isRecord(prior)) return false;
  return layoutOf(attributes).fields.every(({ name, attribute }) =>
    describes(attribute, config[name] ?? defaultOf(attribute), prior[name] ?? null),
  );
}

function describes(attribute: AnyAttribute, config: Value, prior: Value): boolean {
  const { nested } = attribute;
  if (attribute.writeOnly || (config === null && attribute.computed)) return true;
  if (equals(attribute.type, config, prior)) return true;
  if (nested === undefined) return meansTheSame(attribute, prior, config);
  if (isSingle(nested)) return describesObject(nested.attributes, config, prior);
  if (![config, prior].every((value) => isList(value) || isRecord(value))) return false;
  const elements = entriesOf(config);
  if (elements.length !== entriesOf(prior).length) return false;
  const pairs =
    nested.nesting === "set" && isList(config) && isList(prior) ? pairElements(nested, config, prior) : undefined;
  return elements.every(([step, element]) =>
    describesObject(
      nested.attributes,
      element,
      childOf(prior, pairs === undefined ? step : (pairs[Number(step)] ?? -1)),
    ),
  );
}
