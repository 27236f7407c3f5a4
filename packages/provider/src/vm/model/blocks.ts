import { isUnknown, type Attribute, type Path, type WithUnknowns } from "@terramox/attribute";
import type { ConfigBody, VmConfig } from "@terramox/pve-client/config";
import {
  blocks,
  settings,
  type BlockContext,
  type BlockValue,
  type SubBlock,
  type VolumeStep,
} from "@terramox/vm-subblocks";

// A resource is a list of blocks. This file calls one member of the contract on all of them, and holds the casts for that.
const all = { ...blocks, ...settings };

export type BlockName = keyof typeof all;
type Values = { readonly [Name in BlockName]: BlockValue<(typeof all)[Name]> };
type Plans = { readonly [Name in BlockName]: WithUnknowns<Values[Name]> };

export const BLOCK_NAMES = Object.keys(all) as readonly BlockName[];

const blockOf = (name: BlockName): SubBlock<never> => all[name] as unknown as SubBlock<never>;
const at = (context: BlockContext, name: BlockName): BlockContext => ({ ...context, path: [name] });

function each<T>(visit: (block: SubBlock<never>, name: BlockName) => unknown): T {
  const result: Record<string, unknown> = {};
  for (const name of BLOCK_NAMES) result[name] = visit(blockOf(name), name);
  return result as T;
}

export function blockSchemas(): { readonly [Name in BlockName]: Attribute<Values[Name], Plans[Name]> } {
  return each((block) => block.resourceSchema());
}

export function blockDataSchemas(): { readonly [Name in BlockName]: Attribute<Values[Name], Plans[Name], null> } {
  return each((block) => block.dataSourceSchema());
}

export function readBlocks(config: VmConfig, prior: Values | null, context: BlockContext): Values {
  return each((block, name) => block.newValue(config, (prior?.[name] ?? null) as null, context));
}

export function planBlocks(config: Plans, prior: Values | null, context: BlockContext): Plans {
  return each((block, name) => block.plan(config[name] as null, prior?.[name] as null | undefined, context));
}

export function fillBlocks(
  names: readonly BlockName[],
  plan: Plans,
  state: Values | null,
  body: ConfigBody,
  context: BlockContext,
): void {
  for (const name of names) {
    if (state === null) blockOf(name).fillCreateBody(plan[name] as null, body, at(context, name));
    else blockOf(name).fillUpdateBody(plan[name] as null, state[name] as null, body, at(context, name));
  }
}

export function blockFollowUps(plan: Plans, state: Values | null, context: BlockContext): VolumeStep[] {
  return BLOCK_NAMES.flatMap((name) =>
    blockOf(name).followUps(plan[name] as null, (state?.[name] ?? null) as null, at(context, name)),
  );
}

/** Every drive slot that a block names, once for each block that does. */
export function blockClaims(values: Plans | null): (readonly [slot: string, path: Path])[] {
  if (values === null) return [];
  return BLOCK_NAMES.flatMap((name) =>
    blockOf(name)
      .claims(values[name] as null)
      .map(([slot, path]) => [slot, [name, ...path]] as const),
  );
}

/** The plan with each unknown replaced by what `actual` has in its place, or by null. */
export function resolveUnknowns<T>(plan: WithUnknowns<T>, actual: T | null): T {
  if (isUnknown(plan)) return (actual ?? null) as T;
  if (typeof plan !== "object" || plan === null || Array.isArray(plan)) return plan as T;
  const known = actual as Readonly<Record<string, unknown>> | null;
  const entries = Object.entries(plan).map(([name, value]) => [
    name,
    resolveUnknowns(value as never, known?.[name] ?? null),
  ]);
  return Object.fromEntries(entries) as T;
}
