import { expect, test } from "vitest";
import * as a from "../index.js";

// The compiler refuses most of these declarations too. JavaScript callers and casts get the same answer at run time.
const loose = a as unknown as Record<keyof typeof a, (...args: unknown[]) => a.AnyAttribute>;
const optional = a.string({ optional: true });
const secret = a.string({ optional: true, writeOnly: true });

test.each<[string, () => unknown, RegExp]>([
  ["no mode", () => loose.string({}), /required, optional or computed/],
  ["required and computed", () => loose.string({ required: true, computed: true }), /cannot be optional or computed/],
  ["required with a default", () => loose.string({ required: true, default: "" }), /with a default cannot/],
  ["a null default", () => loose.string({ default: null }), /cannot be null/],
  ["computed and write-only", () => loose.string({ computed: true, writeOnly: true }), /cannot be computed/],
  ["a misspelt option", () => loose.string({ optional: true, sensitiv: true }), /no option "sensitiv"/],
  ["nonNull without computed", () => loose.string({ optional: true, nonNull: true }), /nonNull/],
  ["a validator that never runs", () => a.string({ computed: true, validators: [() => "no"] }), /only computed/],
  [
    "state for a value that is never unknown",
    () => a.string({ optional: true, planModifiers: [a.useStateForUnknown()] }),
    /Only a computed/,
  ],
  [
    "a modifier on a write-only value",
    () => a.string({ optional: true, writeOnly: true, planModifiers: [a.requiresReplace()] }),
    /never in a plan/,
  ],
  ["an upper-case name", () => a.nested({ Name: optional }, { optional: true }), /"Name" is not a valid name/],
  [
    "a type in place of an attribute",
    () => loose.nested({ x: a.types.string }, { optional: true }),
    /not an attribute/,
  ],
  ["dynamic elements", () => a.list(a.types.dynamic, { optional: true }), /share one type/],
  ["dynamic inside a set", () => a.nestedSet({ x: a.dynamic({ optional: true }) }, { optional: true }), /dynamic/],
  ["write-only deep inside a set", () => a.blockSet({ inner: a.block({ secret }) }), /"inner.secret" is write-only/],
  ["write-only under a computed parent", () => a.nested({ secret }, { optional: true, computed: true }), /"secret"/],
  [
    "a stored child of a write-only parent",
    () => a.nested({ optional }, { optional: true, writeOnly: true }),
    /must be write-only/,
  ],
  ["a block inside an attribute", () => a.nested({ inner: a.block({}) }, { optional: true }), /"inner" is a block/],
  ["an optional child of a computed parent", () => a.nested({ optional }, { computed: true }), /never be configured/],
  ["an optional key", () => a.nestedList({ optional }, { optional: true, key: "optional" }), /required attribute/],
  [
    "a write-only key",
    () => a.nestedList({ id: a.string({ required: true, writeOnly: true }) }, { optional: true, key: "id" }),
    /cannot be write-only/,
  ],
  ["a sensitive block", () => loose.block({}, { sensitive: true }), /no option "sensitive"/],
  ["a time limit that is no duration", () => a.timeouts({ create: "soon" }), /not a duration/],
])("refuses %s", (_name, declare, message) => {
  expect(declare).toThrow(a.SchemaError);
  expect(declare).toThrow(message);
});

test("an attribute carries its Terraform type", () => {
  const attribute = a.nestedMap(
    {
      tags: a.set(a.types.string, { optional: true }),
      pair: a.tuple([a.types.bool, a.types.bigNumber], { required: true }),
    },
    { optional: true },
  );
  expect(attribute.type).toEqual(["map", ["object", { tags: ["set", "string"], pair: ["tuple", ["bool", "number"]] }]]);
});

test("a default makes an attribute optional, even a default of false", () => {
  expect(a.bool({ default: false })).toMatchObject({ optional: true, default: false });
});

test("the computed twin keeps the shape and drops what only a configuration can have", () => {
  const token = a.string({ required: true, sensitive: true, description: "A token.", validators: [() => "no"] });
  const twin = a.toComputed(a.blockList({ token, secret }));
  expect(twin).toMatchObject({ computed: true, optional: false, nested: { nesting: "list", block: false } });
  expect(twin.nested?.attributes).toEqual({
    token: a.string({ computed: true, sensitive: true, description: "A token." }),
  });
});
