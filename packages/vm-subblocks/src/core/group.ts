import { isUnknown, nested, type Attributes, type PartlyKnown, type Validator } from "@terramox/attribute";
import type { TakesEffect, VolumeStep } from "../contract.js";
import { guarded } from "./guards.js";
import { isHollow } from "./hollow.js";
import { mapperOf } from "./mapper.js";
import { below, type Member, type Members, type Scope, type Values } from "./member.js";
import { atOnce, describeBlock } from "./takes-effect.js";

/** What an object adds to its fields. Each rule is optional, and sees the object known but perhaps not its fields. */
export interface Rules<V> {
  /** Checks across fields. */
  readonly validators?: readonly Validator<PartlyKnown<V>>[];
  /** Whether what was read is worth a value while the user has configured none. */
  readonly isPresent?: (value: V) => boolean;
  /** Revises the plan of an object that exists already: which computed values become unknown. */
  readonly plan?: (planned: PartlyKnown<V>, config: PartlyKnown<V>, prior: V, scope: Scope) => PartlyKnown<V>;
  /** Writes what no single field does, before the fields write. */
  readonly before?: (plan: PartlyKnown<V>, state: V | null, scope: Scope) => void;
  /** Checks or tidies what the fields wrote. */
  readonly after?: (plan: PartlyKnown<V>, state: V | null, scope: Scope) => void;
  /** Runs before an owned object is removed. */
  readonly remove?: (state: V, scope: Scope) => void;
  readonly followUps?: (plan: PartlyKnown<V>, state: V | null, scope: Scope) => VolumeStep[];
}

export interface GroupDeclaration<M extends Members> extends Rules<NoInfer<Values<M>>> {
  readonly description: string;
  readonly fields: M;
  /** Every guest has it. In full ownership, leaving it out is then the same as leaving out all of its fields. */
  readonly computed?: boolean;
  /** When a change reaches a running guest. It adds a sentence to the description. */
  readonly takesEffect?: TakesEffect | undefined;
}

/** An object's whole description. */
export function describeGroup({ description, takesEffect, fields }: GroupDeclaration<Members>): string {
  const exceptions = Object.keys(fields).filter((name) => fields[name]?.locations?.[0]?.takesEffect === atOnce);
  return describeBlock(description, takesEffect, exceptions);
}

type Fields = Readonly<Record<string, unknown>>;

/** An object of members, itself a member. */
export interface Group<T> extends Member<T> {
  attributes(): Attributes;
  /** Reads every field, even if all are null. */
  readFields(prior: unknown, scope: Scope): Fields;
}

/** An object of members. */
export function group<M extends Members>(declaration: GroupDeclaration<M>): Group<Values<M>> {
  const { fields, computed = false } = declaration;
  const description = describeGroup(declaration as never);
  const rules = declaration as unknown as Rules<Fields>;
  const members = Object.entries(fields);
  const map = mapperOf<Member>(members);

  const attributes = (): Attributes => map((member) => member.attribute());
  // Reading reports nothing, so it needs no paths.
  const readFields = (prior: Fields | null, scope: Scope): Fields =>
    map((member, name) => member.read(prior?.[name] ?? null, scope));

  return {
    attributes,
    readFields,
    locations: members.flatMap(([, member]) => member.locations ?? []),
    attribute: () =>
      nested(attributes(), {
        optional: true,
        ...(computed && { computed }),
        description,
        validators: rules.validators,
      } as never),

    read(prior: Fields | null, scope) {
      if (prior === null && scope.context.ownership === "opt-in") return null;
      const value = readFields(prior, scope);
      if (members.every(([name]) => value[name] === null)) return prior !== null && isHollow(prior) ? value : null;
      return prior === null && rules.isPresent?.(value) === false ? null : value;
    },

    plan(given: Fields | null, prior: Fields | null | undefined, scope) {
      const isImplied = computed && prior !== null && scope.context.ownership === "full";
      const config = given === null && isImplied ? map(() => null) : given;
      if (config === null || isUnknown(config)) return config;
      const planned = map((member, name) => member.plan(config[name] ?? null, prior?.[name], below(scope, name)));
      return prior && rules.plan ? rules.plan(planned, config, prior, scope) : planned;
    },

    write(plan: Fields | null, state: Fields | null, scope, wholeKeys = false) {
      function writeAll(values: Fields | null, whole?: boolean): void {
        for (const [name, member] of members)
          member.write(values?.[name] ?? null, state?.[name] ?? null, below(scope, name), whole);
      }
      guarded<Fields>(plan, state, scope, {
        remove() {
          rules.remove?.(state as Fields, scope);
          writeAll(null, wholeKeys);
        },
        fill(values) {
          rules.before?.(values, state, scope);
          writeAll(values);
          for (const [name, member] of members) member.complete?.(values[name] ?? null, below(scope, name));
          rules.after?.(values, state, scope);
        },
      });
    },

    followUps(plan: Fields | null, state: Fields | null, scope) {
      return plan === null || isUnknown(plan) ? [] : (rules.followUps?.(plan, state, scope) ?? []);
    },
  };
}
