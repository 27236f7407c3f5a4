import * as a from "@terramox/attribute";
import { unknown } from "@terramox/attribute";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { knownAfterApply, RuleViolation } from "../src/testing/index.js";
import { errorsOf, setUp } from "./harness.js";
import { nestedConfig, nestedSchema, resolveLate } from "./nested-configs.js";

const name = a.string({ required: true });
const note = a.string({ optional: true });
const revision = a.string({ computed: true });
const fixed = a.string({ optional: true, planModifiers: [a.requiresReplace()] });

test("defaults fill nulls at any depth, and come back when a value is removed", async () => {
  const limits = a.nested(
    { soft: a.number({ default: 0 }), hard: a.number({ optional: true }) },
    { default: { soft: 1 } },
  );
  const { thing } = await setUp({
    on: a.bool({ default: false }),
    tags: a.set(a.types.string, { default: [] }),
    limits,
  });
  expect((await thing.apply({})).state).toEqual({ on: false, tags: [], limits: { soft: 1, hard: null } });
  expect((await thing.apply({ on: true, limits: { hard: 2 } })).state).toMatchObject({
    on: true,
    limits: { soft: 0, hard: 2 },
  });
  expect((await thing.apply({})).state).toMatchObject({ on: false, limits: { soft: 1, hard: null } });
});

test("every type survives plan, apply and the state file", async () => {
  const { thing } = await setUp(
    {
      big: a.bigNumber({ required: true }),
      any: a.dynamic({ required: true }),
      pair: a.tuple([a.types.number, a.types.nullable(a.types.bool)], { required: true }),
      point: a.object({ x: a.types.number }, { required: true }),
      labels: a.map(a.types.list(a.types.string), { required: true }),
      group: a.blockGroup({ note }),
      named: a.blockMap({ note }),
      constructor: note,
    },
    { create: ({ plan: { constructor: _omitted, ...plan } }) => plan as never },
  );
  const config = {
    big: a.parseNumber("123456789012345678901234567890.5"),
    any: a.dynamicValue(["list", "number"], [0.1]),
    pair: [0, null],
    point: { x: -1 },
    labels: Object.fromEntries([["__proto__", [""]]]),
  };
  await thing.apply(config);
  expect(Object.entries((await thing.refresh()) ?? {}).sort()).toEqual(
    Object.entries({ ...config, group: { note: null }, named: {}, constructor: null }).sort(),
  );
  expect((await thing.plan(config)).action).toBe("no-op");
});

test("useStateUnlessChanged follows its siblings", async () => {
  const slug = a.string({ computed: true, planModifiers: [a.useStateUnlessChanged("name")] });
  const { thing } = await setUp({ name, note, slug });
  await thing.apply({ name: "a" });
  expect((await thing.plan({ name: "a", note: "n" })).planned?.slug).toBe("v1");
  expect((await thing.plan({ name: "b" })).planned?.slug).toBe(unknown);
  expect((await thing.apply({ name: knownAfterApply("a") })).planned?.slug).toBe(unknown);
});

test("useStateUnlessChanged follows a sibling that turns unknown, wherever that is declared", async () => {
  const after = (sibling: string) => a.string({ computed: true, planModifiers: [a.useStateUnlessChanged(sibling)] });
  const { thing } = await setUp({ link: after("url"), url: after("slug"), slug: after("name"), name, note });
  const { state } = await thing.apply({ name: "a" });
  expect((await thing.plan({ name: "a", note: "n" })).planned).toEqual({ ...state, note: "n" });
  expect((await thing.plan({ name: "b" })).planned).toEqual({
    name: "b",
    note: null,
    slug: unknown,
    url: unknown,
    link: unknown,
  });
});

test("a nested default gets the defaults and the computed values of its children", async () => {
  const rule = { name, size: a.number({ default: 1 }), id: a.string({ computed: true, nonNull: true }) };
  const { thing } = await setUp({ rules: a.nestedSet(rule, { default: [{ name: "a" }] }) });
  expect((await thing.apply({})).state).toEqual({ rules: [{ name: "a", size: 1, id: "v1" }] });
  expect((await thing.plan({})).action).toBe("no-op");
});

test("two spellings of one element of a set are the user's mistake, not the provider's", async () => {
  const spelled = a.string({ required: true, semanticEquals: (left, right) => left.trim() === right.trim() });
  const { thing } = await setUp({ items: a.nestedSet({ name: spelled }, { required: true }) });
  await thing.apply({ items: [{ name: "a" }] });
  await expect(thing.plan({ items: [{ name: "a" }, { name: "a " }] })).rejects.toThrow("items mean the same");
});

test("a null that has a type takes the default of a dynamic attribute", async () => {
  const fallback = a.dynamicValue("number", 1);
  const { thing } = await setUp({
    any: a.dynamic({ default: fallback }),
    other: a.dynamic({ optional: true }),
    secret: a.dynamic({ optional: true, writeOnly: true }),
  });
  const unset = a.dynamicValue("string", null);
  expect((await thing.apply({ any: unset, other: unset, secret: unset })).state).toMatchObject({
    any: fallback,
    other: unset,
  });
});

test("a write-only value reaches the handler and nothing else", async () => {
  const seen: unknown[] = [];
  const login = a.nested({ password: a.string({ optional: true, writeOnly: true }) }, { required: true });
  const { thing } = await setUp(
    { login },
    { create: ({ config }) => (seen.push(config.login.password), config as never) },
  );
  expect(await thing.apply({ login: { password: "s3cret" } })).toMatchObject({
    planned: { login: { password: null } },
    state: { login: { password: null } },
  });
  expect(seen).toEqual(["s3cret"]);
  expect((await thing.plan({ login: { password: "other" } })).action).toBe("no-op");
});

describe("replacement", () => {
  const schema = {
    one: a.nested({ fixed, note }, { optional: true }),
    map: a.nestedMap({ fixed, note }, { optional: true }),
    list: a.nestedList(
      { fixed, note, id: a.string({ computed: true, planModifiers: [a.requiresReplace()] }) },
      { optional: true },
    ),
  };
  const [x, y] = [{ fixed: "x" }, { fixed: "y" }];

  test.each([
    ["a child changes", { one: x }, { one: y }, [["one", "fixed"]]],
    ["its sibling changes", { one: x }, { one: { ...x, note: "n" } }, []],
    ["its parent goes", { one: x }, {}, [["one"]]],
    ["its parent comes", {}, { one: x }, [["one"]]],
    ["a parent without it comes", {}, { one: { note: "n" } }, []],
    ["its parent is unknown", { one: x }, { one: knownAfterApply(y) }, [["one"]]],
    ["a map's element changes", { map: { a: x } }, { map: { a: y } }, [["map", "a", "fixed"]]],
    ["a map's element goes", { map: { a: x, b: y } }, { map: { a: x } }, [["map", "b"]]],
    ["the map is unknown", { map: { a: x } }, { map: knownAfterApply({ a: y }) }, [["map"]]],
    ["a list is reordered", { list: [x, y] }, { list: [y, x] }, []],
    ["a list's element is edited elsewhere", { list: [x] }, { list: [{ ...x, note: "n" }] }, []],
    ["a list's element changes", { list: [x] }, { list: [y] }, [["list"]]],
  ])("when %s", async (_name, before, after, replace) => {
    const { thing } = await setUp(schema);
    await thing.apply(before);
    expect(await thing.apply(after)).toMatchObject({ action: replace.length > 0 ? "replace" : "update", replace });
  });

  test("can depend on the values", async () => {
    const size = a.number({
      required: true,
      planModifiers: [{ replace: ({ prior, plan }) => !a.isDefined(plan) || plan < (prior ?? 0) }],
    });
    const { thing } = await setUp({
      size,
      zone: a.string({ optional: true, planModifiers: [a.requiresReplaceIfConfigured()] }),
    });
    await thing.apply({ size: 2, zone: "a" });
    const actions = [{ size: 3 }, { size: 1 }, { size: 2, zone: "b" }].map(
      async (config) => (await thing.plan(config)).action,
    );
    expect(await Promise.all(actions)).toEqual(["update", "replace", "replace"]);
  });

  test("follows any change but a time limit's, where there is no update", async () => {
    const { thing } = await setUp({ name, revision, timeouts: a.timeouts({ create: "1m" }) }, { update: undefined });
    await thing.apply({ name: "a" });
    expect(await thing.apply({ name: "a", timeouts: { create: "2m" } })).toMatchObject({
      action: "update",
      state: { revision: "v1" },
    });
    expect(await thing.apply({ name: "b" })).toMatchObject({ replace: [["name"]], state: { revision: "v2" } });
  });
});

describe("the plan hook", () => {
  test("sees every plan, and can warn", async () => {
    const { thing } = await setUp(
      { name, fixed },
      { plan: async ({ action, diagnostics }) => diagnostics.warning(action) },
    );
    const seen = async (config: Record<string, unknown> | null) =>
      (await thing.apply(config)).warnings.map(({ summary }) => summary);
    expect(await seen({ name: "a" })).toEqual(["create"]);
    expect(await seen({ name: "a" })).toEqual(["no-op"]);
    expect(await seen({ name: "b" })).toEqual(["update"]);
    expect(await seen({ name: "b", fixed: "x" })).toEqual(["replace", "create"]);
    expect(await seen(null)).toEqual(["delete"]);
  });

  test("has the last word on values and on replacement", async () => {
    const { thing } = await setUp(
      { name, fixed, kept: revision, revision },
      {
        plan(change) {
          if (change.action === "create" || change.action === "delete") return;
          const { config, prior, plan, draft } = change;
          if (config.name === prior.name.toUpperCase()) return { plan: prior };
          return { plan: { ...plan, kept: draft.kept }, replace: config.name === "new" ? [["name"]] : [] };
        },
      },
    );
    await thing.apply({ name: "a" });
    expect((await thing.plan({ name: "A" })).action).toBe("no-op");
    expect(await thing.plan({ name: "a", fixed: "x" })).toMatchObject({
      action: "update",
      planned: { kept: "v1", revision: unknown },
    });
    expect((await thing.plan({ name: "new" })).replace).toEqual([["name"]]);
  });

  test("can refuse a destroy", async () => {
    const { thing } = await setUp(
      { name },
      { plan: ({ action, diagnostics }) => void (action === "delete" && diagnostics.error("In use")) },
    );
    await thing.apply({ name: "a" });
    expect(await errorsOf(thing.destroy())).toMatchObject([{ summary: "In use" }]);
    expect(thing.state).toEqual({ name: "a" });
  });

  test("is told the path where its plan is one that Terraform rejects", async () => {
    const disks = a.nestedMap({ name }, { required: true });
    const { thing } = await setUp({ disks }, { plan: () => ({ plan: { disks: { a: { name: "other" } } } }) });
    const planning = thing.plan({ disks: { a: { name: "mine" } } });
    await expect(planning).rejects.toThrow(RuleViolation);
    await expect(planning).rejects.toThrow(
      '(at disks["a"].name): In test_thing, disks.a.name is "other", but the configuration has "mine".',
    );
  });

  test("cannot replace because of an attribute that does not exist", async () => {
    const { thing } = await setUp({ name }, { plan: () => ({ replace: [["typo"]] }) });
    await thing.apply({ name: "a" });
    expect((await errorsOf(thing.plan({ name: "b" })))[0]?.detail).toMatch(/"typo".*fault in the provider/s);
  });
});

test("any sequence of configurations keeps Terraform's rules, and ends each step with an empty plan", async () => {
  const { core } = await setUp(nestedSchema);
  const property = fc.asyncProperty(fc.array(nestedConfig, { minLength: 2, maxLength: 5 }), async (configs) => {
    const thing = core.resource("test_thing");
    for (const config of configs) {
      await thing.apply(resolveLate(config, knownAfterApply));
      expect((await thing.plan(resolveLate(config, (value) => value))).action).toBe("no-op");
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 300 });
});
