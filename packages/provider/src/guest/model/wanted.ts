import { deepEqual, isDefined, isUnknown, type Path } from "@terramox/attribute";
import type { GuestPlan, GuestState } from "./attributes.js";
import { deletionsOf } from "./deletions.js";
import type { GuestKind } from "./kind.js";

const isObject = (value: unknown): value is object =>
  isDefined(value) && typeof value === "object" && !Array.isArray(value);

const childOf = (parent: unknown, step: Path[number]): unknown =>
  isObject(parent) ? (Reflect.get(parent, step) ?? null) : parent;

/** The value at a path. Below a null or an unknown, it is that. */
export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce(childOf, value);
}

/** A copy of an object with another value at a path that it has. */
export function withValueAt<T>(object: T, [step, ...rest]: Path, value: unknown): T {
  return step === undefined
    ? (value as T)
    : { ...object, [step as string]: withValueAt(valueAt(object, [step]), rest, value) };
}

/** A value that is no object, with its place. A list counts as one. */
export interface Leaf {
  readonly path: Path;
  readonly value: unknown;
}

/** The leaves of `plan` that differ from `prior`'s. One that only `prior` has is there as null. */
export function changedLeaves(plan: unknown, prior: unknown, path: Path = []): Leaf[] {
  if (deepEqual(plan, prior)) return [];
  const objects = [plan, prior].filter(isObject);
  if (isUnknown(plan) || objects.length === 0) return [{ path, value: plan }];
  const names = new Set(objects.flatMap((object) => Object.keys(object)));
  return [...names].flatMap((name) => changedLeaves(childOf(plan, name), childOf(prior, name), [...path, name]));
}

/** A copy of `plan` in which `visit` replaces each leaf, given what `other` has in its place. */
function mapLeaves<T>(plan: unknown, other: unknown, visit: (leaf: unknown, other: unknown) => unknown): T {
  if (!isObject(plan)) return visit(plan, other) as T;
  const copy: Record<string, unknown> = { ...plan };
  for (const name in copy) copy[name] = mapLeaves(copy[name], childOf(other, name), visit);
  return copy as T;
}

/**
 * What a plan asks for. A value that is unknown only because Proxmox will choose it asks for nothing and becomes null,
 * and write-only values, which no plan holds, come from the configuration.
 */
export function toWanted(plan: GuestPlan, config: GuestPlan): GuestPlan {
  return mapLeaves(plan, config, (leaf, configured) => (leaf === null || isUnknown(leaf) ? configured : leaf));
}

/** The plan with each unknown replaced by what `actual` has in its place, or by null. */
export function resolveUnknowns(plan: GuestPlan, actual: GuestState | null = null): GuestState {
  return mapLeaves(plan, actual, (leaf, known) => (isUnknown(leaf) ? known : leaf));
}

/** Whether the configuration has a value, other than empty text, where the plan has null. */
export function hasWriteOnly(plan: unknown, config: unknown): boolean {
  if (config === null) return false;
  if (plan === null) return typeof config !== "string" || /[^\r\n]/.test(config);
  return isObject(plan) && Object.entries(plan).some(([name, value]) => hasWriteOnly(value, childOf(config, name)));
}

/** The volumes that a plan attaches by name. */
export function namedVolumes({ blocks }: GuestKind, plan: GuestPlan): string[] {
  return blocks.volumes(plan).flatMap(({ existing_volume }) => (isDefined(existing_volume) ? existing_volume : []));
}

/** The whole keys that a clone's `delete` is known to name. */
export function deletedKeys(plan: GuestPlan): string[] {
  return deletionsOf(plan).flatMap(({ key, subKey }) => (subKey === undefined ? key : []));
}

/** A guest that may have no ID yet, as a message names it. */
export function subjectOf({ label, noun, nameKey }: GuestKind, plan: GuestPlan): string {
  const [id, name] = [plan.id, valueAt(plan, [nameKey])];
  return isDefined(id) ? `${label} ${id}` : typeof name === "string" ? `${label} ${name}` : `the new ${noun}`;
}
