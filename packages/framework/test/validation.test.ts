import * as a from "@terramox/attribute";
import { unknown, validators as v } from "@terramox/attribute";
import { parseNumber } from "@terramox/protocol/values";
import { describe, expect, test } from "vitest";
import { defineFunction, defineProvider } from "../src/index.js";
import { codecOf, complete, declare, errorsOf, provider, setUp, signal } from "./harness.js";

const optional = a.string({ optional: true });

test.each([
  ["list", a.nestedList],
  ["set", a.nestedSet],
] as const)("two elements of a %s cannot share their key", async (_kind, collection) => {
  const name = a.string({ required: true, semanticEquals: (left, right) => left.trim() === right.trim() });
  const { thing } = await setUp({ items: collection({ name, note: optional }, { required: true, key: "name" }) });
  for (const second of ["a", "a "]) {
    expect(await errorsOf(thing.plan({ items: [{ name: "a" }, { name: second, note: "n" }] }))).toMatchObject([
      { detail: "items has two elements with the same name, which must tell them apart." },
    ]);
  }
  await thing.plan({ items: [{ name: unknown }, { name: unknown, note: "n" }] });
});

test("a rule across attributes counts a block of any kind only if it is written", async () => {
  const choices = {
    marker: a.block({}),
    named: a.blockMap({ note: optional }),
    group: a.blockGroup({ note: optional, inner: a.blockList({ note: optional }) }),
  };
  const { thing } = await setUp(
    { ...choices, items: a.blockList(choices, { validators: [v.each(v.exactlyOneOf("marker", "named", "group"))] }) },
    { validators: [v.exactlyOneOf("marker", "named", "group")] },
  );
  for (const choice of [{ marker: {} }, { named: { a: {} } }, { group: { inner: [{}] } }]) {
    await thing.plan({ ...choice, items: [choice] });
  }
  const none = { detail: expect.stringContaining("None is set.") };
  expect(await errorsOf(thing.plan({ items: [{}] }))).toMatchObject([none, none]);
});

test("a description shows a default as a user would write it", async () => {
  const { server } = await setUp({
    any: a.dynamic({ default: a.dynamicValue(["list", "string"], ["a"]) }),
    big: a.bigNumber({ default: parseNumber("9007199254740993") }),
  });
  const { resourceSchemas } = await complete(server).getProviderSchema({}, signal);
  expect(resourceSchemas?.test_thing?.block?.attributes?.map(({ description }) => description)).toEqual([
    'Defaults to `["a"]`.',
    'Defaults to `"9007199254740993"`.',
  ]);
});

describe("a configuration", () => {
  const schema = {
    name: a.string({ required: true, validators: [v.length({ max: 3 })] }),
    id: a.string({ computed: true }),
    size: a.number({ optional: true, validators: [v.integer(), v.range({ min: 1 })] }),
    tags: a.set(a.types.string, { optional: true, validators: [v.each(v.oneOf("a"))] }),
    nics: a.nestedMap(
      { mtu: a.number({ required: true }) },
      { optional: true, validators: [v.keys(v.matches(/^net\d$/))] },
    ),
    login: a.nested(
      { pin: a.string({ optional: true, validators: [v.matches(/^\d+$/)] }) },
      { optional: true, sensitive: true },
    ),
    key: a.string({ optional: true, writeOnly: true }),
    old: a.string({ optional: true, deprecated: "Use name." }),
  };

  test.each([
    [{ name: null }, ["name"], "name cannot be null."],
    [{ name: "long" }, ["name"], 'name must have a length of at most 3, but is "long".'],
    [{ id: "1" }, ["id"], "id is set by the provider."],
    [{ size: 0 }, ["size"], "size must be at least 1, but is 0."],
    [{ size: a.parseNumber("9007199254740993") }, ["size"], expect.stringContaining("more digits")],
    [{ tags: ["a", null] }, ["tags"], "tags[1] cannot be null."],
    [{ tags: [unknown, "b"] }, ["tags"], 'tags[1] must be one of "a", but is "b".'],
    [{ nics: { net0: null } }, ["nics", { key: "net0" }], "nics.net0 cannot be null."],
    [{ nics: { net0: {} } }, ["nics", { key: "net0" }, "mtu"], "nics.net0.mtu cannot be null."],
    [{ nics: { net32: unknown } }, ["nics", { key: "net32" }], 'The key "net32" must match /^net\\d$/.'],
    [{ login: { pin: "s3cret" } }, ["login", "pin"], "login.pin must match /^\\d+$/."],
  ])("is refused at the right place (%#)", async (config, path, detail) => {
    const { thing } = await setUp(schema);
    expect(await errorsOf(thing.plan({ name: "a", ...config }))).toMatchObject([{ path, detail }]);
  });

  test("has no element of a sensitive collection quoted", async () => {
    const pins = a.list(a.types.string, { optional: true, sensitive: true, validators: [v.each(v.oneOf("a"))] });
    const { thing } = await setUp({ ...schema, pins });
    expect(await errorsOf(thing.plan({ name: "a", pins: ["s3cret"] }))).toMatchObject([
      { detail: 'pins[0] must be one of "a".' },
    ]);
  });

  test("gets all of its errors at once, from attributes, rules across them and the hook", async () => {
    const { thing } = await setUp(schema, {
      validators: [v.atMostOneOf("size", "old")],
      validate: async ({ config, diagnostics }) => void (config.name === "long" && diagnostics.error("From the hook")),
    });
    const errors = await errorsOf(thing.plan({ name: "long", size: 0.5, old: "" }));
    expect(errors.map(({ summary }) => summary)).toEqual([
      ...Array(3).fill("Invalid value"),
      "Invalid combination of attributes",
      "From the hook",
    ]);
  });

  test("that is unknown passes until it is known", async () => {
    const { thing } = await setUp(schema);
    expect(
      (await thing.plan({ name: unknown, size: unknown, tags: unknown, nics: unknown, old: unknown })).warnings,
    ).toEqual([]);
  });

  test("is warned of what is deprecated", async () => {
    const { thing } = await setUp(schema, { deprecated: "Use test_other." });
    expect((await thing.plan({ name: "a", old: "" })).warnings).toMatchObject([
      { summary: "test_thing is deprecated", detail: "Use test_other." },
      { summary: "old is deprecated", detail: "Use name.", path: ["old"] },
    ]);
  });

  test("cannot have a write-only value on a client that would store it", async () => {
    const { server } = await setUp(schema);
    const request = { typeName: "test_thing", config: codecOf(schema).encode({ name: "a", key: "k" }) };
    expect((await complete(server).validateResourceConfig(request, signal)).diagnostics).toMatchObject([
      { path: ["key"] },
    ]);
  });

  test.each([a.block, a.blockList, a.blockMap])("must have a required block (%#)", async (block) => {
    const { thing } = await setUp({ rule: block({ optional }, { required: true }) });
    expect(await errorsOf(thing.plan({}))).toMatchObject([{ summary: "Missing required block" }]);
  });
});

const dataSource = (schema: a.Attributes) => provider.dataSource({ schema, read: () => ({}) });
const withIdentity = (schema: a.Attributes) => declare({ optional }, { identity: { schema, from: () => ({}) } });
const parameter = { name: "x", type: a.types.string };

test.each<[string, () => unknown, RegExp]>([
  ["a meta-argument's name", () => declare({ count: optional }), /"count" is a name that Terraform reserves/],
  ["alias in a provider", () => defineProvider({ name: "x", schema: { alias: optional } }), /"alias"/],
  ["an invalid name", () => declare({ "my-name": optional }), /"my-name" is not a valid name/],
  [
    "a computed provider attribute",
    () => defineProvider({ name: "x", schema: { id: a.string({ computed: true }) } }),
    /"id" is computed/,
  ],
  [
    "write-only in a data source",
    () => dataSource({ key: a.string({ optional: true, writeOnly: true }) }),
    /write-only/,
  ],
  [
    "a nested modifier in a data source",
    () => dataSource({ one: a.block({ x: a.string({ optional: true, planModifiers: [a.requiresReplace()] }) }) }),
    /"one.x"/,
  ],
  [
    "a data source's time limit for create",
    () => dataSource({ timeouts: a.timeouts({ create: "1m" }) }),
    /only the read/,
  ],
  ["nested time limits", () => declare({ one: a.block({ timeouts: a.timeouts({ read: "1m" }) }) }), /top level/],
  [
    "a default of another type",
    () => declare({ size: a.number({ default: "8" as never }) }),
    /"size" has a default that is a string/,
  ],
  [
    "a default that its validator refuses",
    () => declare({ size: a.number({ default: 0, validators: [v.range({ min: 1 })] }) }),
    /at least 1/,
  ],
  [
    "a sibling that does not exist",
    () => declare({ id: a.string({ computed: true, planModifiers: [a.useStateUnlessChanged("typo")] }) }),
    /"typo"/,
  ],
  [
    "a sibling that is write-only",
    () =>
      declare({
        password: a.string({ optional: true, writeOnly: true }),
        hash: a.string({ computed: true, planModifiers: [a.useStateUnlessChanged("password")] }),
      }),
    /"password", which is write-only/,
  ],
  [
    "an upgrade from the current version",
    () => declare({}, { version: 1, upgrade: { 1: () => ({}) } }),
    /can never run/,
  ],
  ["a negative version", () => declare({}, { version: -1 }), /whole number/],
  ["a resource without a read", () => declare({}, { read: undefined }), /needs a read/],
  ["a map in an identity", () => withIdentity({ labels: a.map(a.types.string, { required: true }) }), /primitive/],
  ["an empty identity", () => withIdentity({}), /at least one/],
  ["dynamic private state", () => declare({}, { privateState: { any: a.types.dynamic } }), /"any"/],
  [
    "a list of a resource without an identity",
    () => provider.listResource({ resource: declare({}), schema: {}, list: () => [] }),
    /identity/,
  ],
  [
    "a list without its resource",
    () => provider.createServer({ listResources: { test_a: () => expect.unreachable() } }),
    /same name/,
  ],
  ["an invalid type name", () => provider.createServer({ resources: { "Test Thing": declare({}) } }), /snake_case/],
  [
    "a repeated parameter",
    () => defineFunction({ parameters: [parameter, parameter], returns: a.types.string, call: () => "" }),
    /"x"/,
  ],
])("a declaration is refused for %s", (_name, declaration, message) => {
  expect(declaration).toThrow(a.SchemaError);
  expect(declaration).toThrow(message);
});
