import {
  bool,
  isDefined,
  isWhollyKnown,
  list,
  number,
  set,
  string,
  types,
  unknown as unknownValue,
  type AnyAttribute,
  type Validator,
} from "@terramox/attribute";
import type { Member, Scope } from "./member.js";

export type Kind = "string" | "number" | "bool" | "list" | "set";

/** How a field appears in the schema. */
export interface FieldOptions<T> {
  /** `true`: Proxmox supplies the value if the user does not. `"only"`: the user cannot. */
  readonly computed?: boolean | "only";
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly validators?: readonly Validator<T>[];
  /** Whether `actual`, from Proxmox or from the state, is what a user who wrote `wanted` asked for. */
  readonly same?: (wanted: T, actual: T) => boolean;
}

export interface FieldDeclaration<T> extends FieldOptions<T> {
  readonly kind: Kind;
  readonly description: string;
  /** The value that the VM has, or null. */
  readonly read: (scope: Scope, prior: T | null) => T | null;
  /** Called only for a change: with a known value, or with null once an owned one is removed. */
  readonly write?: (value: T | null, scope: Scope, wholeKeys: boolean) => void;
}

/** A leaf attribute. The rules of ownership, spelling and unknown values live here, for every field alike. */
export function field<T>(declaration: FieldDeclaration<T>): Member<T> {
  const { computed = false, same = Object.is, read, write } = declaration;
  return {
    attribute: () => toAttribute(declaration),

    read(prior: T | null, scope) {
      if (prior === null && !computed && scope.context.ownership === "opt-in") return null;
      const actual = read(scope, prior);
      return prior !== null && actual !== null && same(prior, actual) ? prior : actual;
    },

    plan(config: T | null, prior: T | null | undefined) {
      if (declaration.writeOnly) return null;
      if (config === null) return computed ? (prior === undefined ? unknownValue : prior) : null;
      return isDefined(prior) && isWhollyKnown(config as never) && same(config, prior) ? prior : config;
    },

    write(plan: T | null, state: T | null, scope, wholeKeys = false) {
      if (!isWhollyKnown(plan as never)) return;
      if (plan === null) {
        if (state !== null && !computed && scope.context.ownership === "full") write?.(null, scope, wholeKeys);
      } else if (state === null || !same(plan, state)) write?.(plan, scope, false);
    },
  };
}

/** A field that Proxmox does not store: the state keeps what the user wrote. */
export function remembered<T>(kind: Kind, description: string, options: FieldOptions<T> = {}): Member<T> {
  return field<T>({ kind, description, ...options, read: (_, prior) => prior });
}

function toAttribute<T>(declaration: FieldDeclaration<T>): AnyAttribute {
  const { kind, description, computed, sensitive, writeOnly, validators } = declaration;
  const options = {
    description,
    sensitive,
    validators,
    ...(computed !== "only" && { optional: true }),
    ...(computed && { computed: true }),
    ...(writeOnly && { writeOnly }),
  } as never;
  if (kind === "list" || kind === "set") return { list, set }[kind](types.string, options);
  return kind === "string" ? string(options) : kind === "number" ? number(options) : bool(options);
}
