import {
  checkDeleteBody,
  deepEqual,
  isDefined,
  isUnknown,
  toComputed,
  type Attribute,
  type DeleteAppender,
  type PartlyKnown,
  type Path,
} from "@terramox/attribute";
import type { ConfigBody, ConfigKey, VmConfig } from "@terramox/pve-client/config";
import type { BlockContext, SubBlock } from "../contract.js";
import { isDriveKey } from "../drives/drive.js";
import { Draft } from "./draft.js";
import { group, type GroupDeclaration } from "./group.js";
import type { Member, Members, Scope, Values } from "./member.js";
import { slotMap, type SlotMapDeclaration } from "./slot-map.js";

interface BlockOptions<Value> {
  /** The one config key that the block stands for. Rules find it in `scope.slot`, and it goes when the block does. */
  readonly slot?: ConfigKey;
  /** Removing the block leaves the rest of its property string, where it would otherwise delete the key. */
  readonly keepsKey?: boolean;
  /** The drive slots that a value takes. */
  readonly claims?: (value: PartlyKnown<Value>) => (readonly [slot: string, path: Path])[];
}

/** A block that is one object. Its fields may be the parts of one property string, or span several keys. */
export function single<M extends Members>(
  declaration: GroupDeclaration<M> & BlockOptions<NoInfer<Values<M>>>,
): SubBlock<Values<M>> {
  return toBlock(group(declaration), declaration);
}

/** A block that is a map by slot name. */
export function slotKeyed<M extends Members>(
  declaration: SlotMapDeclaration<M>,
): SubBlock<Readonly<Record<string, Values<M>>>> {
  return toBlock(slotMap(declaration), {
    claims: (slots) =>
      Object.keys(slots)
        .filter(isDriveKey)
        .map((slot) => [slot, [slot]]),
  });
}

/** One top-level attribute under the contract of a block. */
export function setting<T>(member: Member<T>): SubBlock<T> {
  const block = toBlock(member, { keepsKey: true });
  // Only inside a configured object does opt-in ownership track what Proxmox assigns.
  const isInherited = (value: unknown, { ownership }: BlockContext): boolean =>
    value === null && ownership === "opt-in";
  return {
    ...block,
    newValue: (config, prior, context) => (isInherited(prior, context) ? null : block.newValue(config, prior, context)),
    plan: (config, prior, context) => (isInherited(config, context) ? null : block.plan(config, prior, context)),
  };
}

function deleterOf({ draft, path }: Scope): DeleteAppender {
  return { appendDelete: (key) => draft.set(key, undefined, undefined, path) };
}

function toBlock<Value>(member: Member<Value>, options: BlockOptions<Value>): SubBlock<Value> {
  const { slot = "", keepsKey = false, claims } = options;
  let schema: Attribute<Value | null> | undefined;
  const resourceSchema = (): Attribute<Value | null> => (schema ??= member.attribute());

  function scopeOf(context: BlockContext, config: VmConfig = context.live ?? {}, body?: ConfigBody): Scope {
    return { context, path: context.path, slot, draft: new Draft(config, body) };
  }

  const fillUpdateBody: SubBlock<Value>["fillUpdateBody"] = (plan, state, body, context) => {
    if (isUnknown(plan) || deepEqual(plan, state)) return;
    const scope = scopeOf(context, context.live, body);
    member.write(plan, state, scope, !keepsKey);
    if (slot !== "" && context.ownership === "full") checkDeleteBody(plan, state, deleterOf(scope), slot);
    scope.draft.commit(body, context.origins);
  };

  return {
    resourceSchema,
    dataSourceSchema: () => toComputed(resourceSchema()),
    nullValue: () => null,
    newValue: (config, prior, context) => member.read(prior, scopeOf(context, config)) as Value | null,
    plan: (config, prior, context) => member.plan(config, prior, scopeOf(context, {})) as never,
    fillCreateBody: (plan, body, context) => fillUpdateBody(plan, null, body, context),
    fillUpdateBody,
    followUps: (plan, state, context) => member.followUps?.(plan, state, scopeOf(context)) ?? [],
    claims: (value) => (isDefined(value) ? (claims?.(value as PartlyKnown<Value>) ?? []) : []),
  };
}
