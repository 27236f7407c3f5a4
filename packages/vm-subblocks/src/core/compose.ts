import { deepEqual, isDefined, isUnknown, type Attribute, type Path, type WithUnknowns } from "@terramox/attribute";
import type { ConfigBody, VmConfig } from "@terramox/pve-client/config";
import type { BlockContext, BlockTraits, BlockValue, KeyChange, SubBlock, VolumeStep } from "../contract.js";
import { mapperOf } from "./mapper.js";

type Plans<Values> = { readonly [Name in keyof Values]: WithUnknowns<Values[Name]> };
type Text = WithUnknowns<string | null>;

/** Picks the blocks that have all of these traits. `restart` is that of their `takesEffect`. */
export interface TraitFilter extends Pick<BlockTraits, "bootable" | "contains"> {
  readonly restart?: "never" | "seldom" | "often";
}

/** A slot that a value holds. `path` starts with the block's name. */
export interface HeldSlot {
  readonly slot: string;
  readonly path: Path;
}

/** A slot that holds a volume, with the attributes that say which. One that its block lacks is null. */
export interface HeldVolume
  extends HeldSlot, Readonly<Record<"volume_id" | "existing_volume" | "datastore_id" | "import_from" | "size", Text>> {}

/** Blocks as one. Each member of the contract asks all of them, so that a resource need name none. */
export interface ComposedBlocks<Values = object> {
  resourceSchema(): { readonly [Name in keyof Values]: Attribute<Values[Name], WithUnknowns<Values[Name]>> };
  dataSourceSchema(): { readonly [Name in keyof Values]: Attribute<Values[Name], WithUnknowns<Values[Name]>, null> };
  newValue(config: VmConfig, prior: Values | null, context: BlockContext): Values;
  plan(config: Plans<Values>, prior: Values | null, context: BlockContext): Plans<Values>;
  /** Fills a create request if `state` is null, and an update otherwise. */
  fillBody(plan: Plans<Values>, state: Values | null, body: ConfigBody, context: BlockContext): void;
  followUps(plan: Plans<Values>, state: Values | null, context: BlockContext): VolumeStep[];
  /** Every drive slot that a block names, once for each block that does. */
  claims(values: Plans<Values>): HeldSlot[];

  /** The names of the blocks with these traits. */
  names(filter?: TraitFilter): string[];
  /** The same, without the blocks that fail `test`. */
  only(test: (name: string) => boolean): ComposedBlocks<Values>;
  /** The names of the blocks in which a plan asks for something. */
  changed(plan: Plans<Values>, prior: Values, context: BlockContext): string[];
  /** The slots that the blocks with these traits are known to hold. */
  slots(values: Plans<Values>, filter?: TraitFilter): HeldSlot[];
  /** The names of the blocks with these traits whose slots are not known yet. */
  withUnknownSlots(values: Plans<Values>, filter?: TraitFilter): string[];
  /** The known objects of the blocks that contain volumes. */
  volumes(values: Plans<Values>): HeldVolume[];
  /** Whether a running guest is likely to keep a change pending. It is, for a key that no block knows. */
  isPending(change: KeyChange): boolean;
}

/**
 * Joins blocks, each under its attribute name.
 * @example
 * const composed = composeBlocks({ ...blocks, ...settings });
 * const bootable = composed.slots(plan, { bootable: true });
 */
export function composeBlocks<Blocks extends Readonly<Record<string, Pick<SubBlock<unknown>, "nullValue">>>>(
  blocks: Blocks,
): ComposedBlocks<{ readonly [Name in keyof Blocks]: BlockValue<Blocks[Name]> }> {
  return compose(Object.entries(blocks) as never) as never;
}

type Entry = readonly [name: string, block: SubBlock<unknown>];

const at = (parent: unknown, step: Path[number]): unknown =>
  isDefined(parent) ? ((parent as Record<Path[number], unknown>)[step] ?? null) : parent;

function compose(all: readonly Entry[]): ComposedBlocks {
  const below = (context: BlockContext, name: string): BlockContext => ({ ...context, path: [name] });

  const each = mapperOf(all);
  const picked = new Map<string, readonly Entry[]>();

  function having({ bootable, contains, restart }: TraitFilter = {}): readonly Entry[] {
    const key = `${bootable} ${contains} ${restart}`;
    const entries =
      picked.get(key) ??
      all.filter(
        ([, { traits }]) =>
          (bootable === undefined || bootable === (traits?.bootable ?? false)) &&
          (contains === undefined || contains === traits?.contains) &&
          (restart === undefined || restart === (traits?.takesEffect?.restart ?? "often")),
      );
    picked.set(key, entries);
    return entries;
  }

  const slotsOf = (values: object, [name, block]: Entry) =>
    block.slots?.(at(values, name)) ?? block.claims(at(values, name));

  const slots: ComposedBlocks["slots"] = (values, filter) =>
    having(filter).flatMap((entry) =>
      slotsOf(values, entry).flatMap(([slot, path]) => (isUnknown(slot) ? [] : { slot, path: [entry[0], ...path] })),
    );

  return {
    resourceSchema: () => each((block) => block.resourceSchema()),
    dataSourceSchema: () => each((block) => block.dataSourceSchema()),
    newValue: (config, prior, context) => each((block, name) => block.newValue(config, at(prior, name), context)),
    plan: (config, prior, context) =>
      each((block, name) => block.plan(at(config, name), prior === null ? undefined : at(prior, name), context)),
    fillBody(plan, state, body, context) {
      for (const [name, block] of all) {
        if (state === null) block.fillCreateBody(at(plan, name), body, below(context, name));
        else block.fillUpdateBody(at(plan, name), at(state, name), body, below(context, name));
      }
    },
    followUps: (plan, state, context) =>
      all.flatMap(([name, block]) => block.followUps(at(plan, name), at(state, name), below(context, name))),
    claims: (values) =>
      all.flatMap(([name, block]) =>
        block.claims(at(values, name)).map(([slot, path]) => ({ slot, path: [name, ...path] })),
      ),

    names: (filter) => having(filter).map(([name]) => name),
    only: (test) => compose(all.filter(([name]) => test(name))),
    changed: (plan, prior, context) =>
      all.flatMap(([name, block]) => {
        const [planned, was] = [at(plan, name) as null, at(prior, name)];
        return (block.isChanged?.(planned, was, context) ?? !deepEqual(planned, was)) ? name : [];
      }),
    slots,
    withUnknownSlots: (values, filter) =>
      having(filter).flatMap((entry) => (slotsOf(values, entry).some(([slot]) => isUnknown(slot)) ? entry[0] : [])),
    volumes: (values) =>
      slots(values, { contains: "volumes" }).flatMap(({ slot, path }) => {
        const value = path.reduce<unknown>(at, values);
        if (!isDefined(value)) return [];
        const held = value as Partial<HeldVolume>;
        const { volume_id = null, existing_volume = null, datastore_id = null, import_from = null, size = null } = held;
        return { slot, path, volume_id, existing_volume, datastore_id, import_from, size };
      }),
    isPending(change) {
      if (change.before === change.after) return false;
      const answers = all.map(([, block]) => block.isPending?.(change));
      return answers.includes(true) || !answers.includes(false);
    },
  };
}
