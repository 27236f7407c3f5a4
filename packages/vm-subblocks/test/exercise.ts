import { isDefined, runValidators, unknown, type AnyAttribute, type Diagnostics, type Path } from "@terramox/attribute";
import { ConfigBody, type VmConfig } from "@terramox/pve-client/config";
import { createContext, type BlockContext, type SubBlock } from "../src/index.js";

type Fields = Readonly<Record<string, unknown>>;

const isObject = (value: unknown): value is Fields =>
  isDefined(value) && typeof value === "object" && !Array.isArray(value);

function mapValues<T>(object: Readonly<Record<string, T>>, visit: (value: T, name: string) => unknown): Fields {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, visit(value, name)]));
}

/** A value as Terraform passes it: with a null for every omitted attribute. */
function filled({ nested }: AnyAttribute, value: unknown): unknown {
  if (!nested || !isObject(value)) return value ?? null;
  const fill = (object: unknown) =>
    isObject(object) ? mapValues(nested.attributes, (child, name) => filled(child, object[name])) : object;
  return nested.nesting === "map" ? mapValues(value, fill) : fill(value);
}

/** A value as a user writes it: without its nulls. */
export function sparse(value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(mapValues(value, sparse)).filter(([, child]) => child !== null));
}

/** The value with every leaf unknown. */
export function unknownLeaves(value: unknown): unknown {
  return isObject(value) ? mapValues(value, unknownLeaves) : unknown;
}

function validate(attribute: AnyAttribute, value: unknown, path: Path, root: Diagnostics): void {
  if (!isDefined(value)) return;
  runValidators(attribute.validators as never, value, { path, diagnostics: root.at(...path) });
  const { nested } = attribute;
  if (!nested) return;
  const objects =
    nested.nesting === "map" ? Object.entries(value as Fields).map(([key, slot]) => [slot, [key]]) : [[value, []]];
  for (const [object, steps] of objects as [Fields, Path][]) {
    for (const [name, child] of Object.entries(nested.attributes))
      validate(child, object[name], [...path, ...steps, name], root);
  }
}

export interface Given extends Partial<BlockContext> {
  /** By default, what `live` reads as; in opt-in ownership that is null. */
  readonly state?: unknown;
}

/** Calls a block's members as a resource does, for VM 100, with values as a user writes them. */
export function exercise(typed: SubBlock<unknown>) {
  const block = typed as SubBlock<never>;
  const schema = block.resourceSchema();
  const full = (value: unknown) => filled(schema, value) as null;
  const contextOf = (given: Given) => createContext({ vmId: 100, path: ["block"], ...given });

  function read(live: VmConfig, prior: unknown = null, given: Given = {}): unknown {
    return sparse(block.newValue(live, full(prior), contextOf({ live, ...given })));
  }

  function plan(config: unknown, prior?: unknown, given: Given = {}): unknown {
    return sparse(block.plan(full(config), prior === undefined ? undefined : full(prior), contextOf(given)));
  }

  /** Validates `config`, and if it passes builds the request that takes a VM from `live` to it. */
  function change(live: VmConfig, config: unknown, given: Given = {}) {
    const context = contextOf({ live, ...given });
    const state = full("state" in given ? given.state : read(live, null, given));
    const body = new ConfigBody();
    validate(schema, full(config), context.path, context.diagnostics);
    const isValid = !context.diagnostics.hasErrors;
    if (isValid) block.fillUpdateBody(full(config), state, body, context);
    const steps = isValid ? block.followUps(full(config), state, context) : [];
    const said = (wanted: string) =>
      context.diagnostics.all
        .filter(({ severity }) => severity === wanted)
        .map(({ path = [], summary, detail }) => `${path.slice(1).join(".")}: ${summary}: ${detail}`);
    return {
      params: body.toParams(),
      steps,
      errors: said("error"),
      warnings: said("warning"),
      origins: context.origins,
    };
  }

  return { read, plan, change };
}
