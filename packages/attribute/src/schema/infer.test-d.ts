import { expectTypeOf, test } from "vitest";
import * as a from "../index.js";

const schema = {
  name: a.string({ required: true }),
  note: a.string({ optional: true }),
  count: a.number({ default: 0 }),
  id: a.string({ computed: true, nonNull: true }),
  mac: a.string({ optional: true, computed: true }),
  password: a.string({ required: true, writeOnly: true }),
};
type S = typeof schema;

test("each phase has its own type", () => {
  expectTypeOf<a.State<S>>().toEqualTypeOf<{
    readonly name: string;
    readonly note: string | null;
    readonly count: number;
    readonly id: string;
    readonly mac: string | null;
    readonly password: null;
  }>();
  expectTypeOf<a.Planned<S>["name"]>().toEqualTypeOf<string>();
  expectTypeOf<a.Planned<S>["id"]>().toEqualTypeOf<string | a.Unknown>();
  expectTypeOf<a.Plan<S>["name"]>().toEqualTypeOf<string | a.Unknown>();
  expectTypeOf<a.Config<S>["count"]>().toEqualTypeOf<number | null | a.Unknown>();
  expectTypeOf<a.KnownConfig<S>["password"]>().toEqualTypeOf<string>();
  expectTypeOf<a.KnownConfig<S>["id"]>().toEqualTypeOf<null>();
  expectTypeOf<a.Input<S>["count"]>().toEqualTypeOf<number>();
  expectTypeOf<a.State<S>>().toExtend<a.Planned<S>>();
  expectTypeOf<a.Planned<S>>().toExtend<a.Plan<S>>();
  expectTypeOf<a.Plan<S>>().not.toExtend<a.State<S>>();
});

test("collections and nesting", () => {
  const all = {
    tags: a.set(a.types.string, { required: true }),
    holes: a.list(a.types.nullable(a.types.number), { required: true }),
    pair: a.tuple([a.types.string, a.types.bool], { required: true }),
    point: a.object({ x: a.types.number }, { required: true }),
    disks: a.nestedMap({ size: schema.count }, { optional: true }),
    rules: a.blockList({ name: schema.name }),
    one: a.block({ name: schema.name }),
    needed: a.block({ name: schema.name }, { required: true }),
  };
  expectTypeOf<a.State<typeof all>>().toEqualTypeOf<{
    readonly tags: readonly string[];
    readonly holes: readonly (number | null)[];
    readonly pair: readonly [string, boolean];
    readonly point: { readonly x: number };
    readonly disks: Readonly<Record<string, { readonly size: number }>> | null;
    readonly rules: readonly { readonly name: string }[];
    readonly one: { readonly name: string } | null;
    readonly needed: { readonly name: string };
  }>();
  expectTypeOf<a.Plan<typeof all>["tags"]>().toEqualTypeOf<a.Unknown | readonly (string | a.Unknown)[]>();
  expectTypeOf(all).toExtend<a.Attributes>();
});

test("callbacks are typed by their attribute", () => {
  a.number({
    optional: true,
    validators: [(value) => void expectTypeOf(value).toEqualTypeOf<number>(), a.validators.integer()],
    planModifiers: [a.requiresReplace(), { replace: ({ prior }) => prior !== null && prior > 1 }],
    semanticEquals: (left, right) => Math.abs(left - right) < 1,
  });
  const tags = a.set(a.types.string, {
    optional: true,
    validators: [a.validators.each(a.validators.oneOf("a")), (value) => void value.length],
  });
  expectTypeOf(tags).toEqualTypeOf<a.Attribute<readonly string[] | null, readonly string[] | null>>();
  a.nestedMap(schema, { optional: true, validators: [a.validators.each(a.validators.atMostOneOf("note", "mac"))] });
});

test("the computed twin and a stated type", () => {
  const twin = a.toComputed(a.nested({ name: schema.name, password: schema.password }, { required: true }));
  expectTypeOf<a.ValueOf<typeof twin>>().toEqualTypeOf<{ readonly name: string } | null>();

  const built: a.Attributes = schema;
  const dynamic: a.AnyAttribute = a.nested(built, { optional: true });
  const stated = dynamic as a.Attribute<{ readonly cores: number } | null>;
  expectTypeOf<a.ValueOf<typeof stated>>().toEqualTypeOf<{ readonly cores: number } | null>();
  expectTypeOf({ twin, stated }).toExtend<a.Attributes>();
});

test("a nested default is written as a configuration", () => {
  const rule = {
    port: a.number({ required: true }),
    protocol: a.string({ default: "tcp" }),
    id: a.string({ computed: true, nonNull: true }),
  };
  a.nested({ protocol: rule.protocol }, { default: {} });
  a.nestedSet(rule, { default: [{ port: 22 }] });
  // @ts-expect-error a required child is missing
  a.nestedSet(rule, { default: [{}] });
  // @ts-expect-error only the provider sets this child
  a.nestedSet(rule, { default: [{ port: 22, id: "1" }] });
});

test("wrong declarations do not compile", () => {
  // @ts-expect-error no mode
  a.string({ description: "" });
  // @ts-expect-error required and computed
  a.string({ required: true, computed: true });
  // @ts-expect-error computed and write-only
  a.string({ computed: true, writeOnly: true });
  // @ts-expect-error a default of another type
  a.string({ default: 1 });
  // @ts-expect-error a default on a required attribute
  a.string({ required: true, default: "" });
  // @ts-expect-error a misspelt option
  a.string({ optional: true, sensitiv: true });
  // @ts-expect-error a validator of another type
  a.string({ optional: true, validators: [a.validators.integer()] });
  // @ts-expect-error an element validator of another type
  a.list(a.types.string, { optional: true, validators: [a.validators.each(a.validators.integer())] });
  // @ts-expect-error a rule that names no attribute
  a.nested(schema, { optional: true, validators: [a.validators.atMostOneOf("note", "typo")] });
  // @ts-expect-error a key that names no attribute
  a.nestedList(schema, { optional: true, key: "typo" });
  // @ts-expect-error a computed block
  a.blockList(schema, { computed: true });
});
