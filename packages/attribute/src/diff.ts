import { isBigNumber, isUnknown, type Unknown } from "@terramox/protocol/values";

/** Whether a value is known and not null. `0`, `false` and `""` are defined. */
export function isDefined<T>(value: T): value is Exclude<T, Unknown | null | undefined> {
  return value !== null && value !== undefined && !isUnknown(value);
}

/** The value if it is known and not null, for a request that leaves out what is undefined. */
export function valueOrUndefined<T>(value: T): Exclude<T, Unknown | null | undefined> | undefined {
  return isDefined(value) ? value : undefined;
}

/** A request that can name keys to delete. */
export interface DeleteAppender {
  appendDelete(key: string): void;
}

/** Adds `key` to `deletions` if the state has a value and the plan is null. An unknown plan deletes nothing. */
export function checkDelete(plan: unknown, state: unknown, deletions: string[], key: string): void {
  if (isRemoved(plan, state)) deletions.push(key);
}

/** `checkDelete`, onto a request. */
export function checkDeleteBody(plan: unknown, state: unknown, body: DeleteAppender, key: string): void {
  if (isRemoved(plan, state)) body.appendDelete(key);
}

function isRemoved(plan: unknown, state: unknown): boolean {
  return (plan === null || plan === undefined) && isDefined(state);
}

/** How the keys of a map changed. Each list is in the order of its source. */
export interface MapDiff<TPlan, TState> {
  readonly create: readonly (readonly [key: string, plan: TPlan])[];
  readonly update: readonly (readonly [key: string, plan: TPlan, state: TState])[];
  readonly delete: readonly (readonly [key: string, state: TState])[];
}

/**
 * Compares two maps by key. A null map is empty, and a null element is absent. An unknown map or element is left
 * alone. `update` has the elements for which `equals` is false.
 */
export function mapDiff<TPlan, TState>(
  plan: Readonly<Record<string, TPlan | Unknown | null>> | Unknown | null | undefined,
  state: Readonly<Record<string, TState | null>> | null | undefined,
  equals: (plan: TPlan, state: TState) => boolean = deepEqual,
): MapDiff<TPlan, TState> {
  const create: [string, TPlan][] = [];
  const update: [string, TPlan, TState][] = [];
  if (isUnknown(plan)) return { create, update, delete: [] };
  const remaining = new Map(
    Object.entries(state ?? {}).filter((entry): entry is [string, TState] => entry[1] !== null),
  );
  for (const [key, planned] of Object.entries(plan ?? {})) {
    if (planned === null) continue;
    const prior = remaining.get(key);
    remaining.delete(key);
    if (isUnknown(planned)) continue;
    if (prior === undefined) create.push([key, planned]);
    else if (!equals(planned, prior)) update.push([key, planned, prior]);
  }
  return { create, update, delete: [...remaining] };
}

/**
 * Whether two values are the same, where an unknown equals nothing. Arrays are compared in order: to compare values
 * that hold sets, use `valuesEqual` with their `type`.
 */
export function deepEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b && !isUnknown(a);
  if (isUnknown(a) || isUnknown(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  if (isBigNumber(a) !== isBigNumber(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && deepEqual(Reflect.get(a, key), Reflect.get(b, key)))
  );
}
