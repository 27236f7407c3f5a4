import * as a from "@terramox/attribute";
import { unknown } from "@terramox/attribute";
import { describe, expect, test } from "vitest";
import { knownAfterApply } from "../src/testing/index.js";
import { errorsOf, setUp } from "./harness.js";

// Each of these is a known way for a provider built on HashiCorp's Go framework to go wrong.

const name = a.string({ required: true });
const note = a.string({ optional: true });
const revision = a.string({ computed: true });
const id = a.string({ computed: true, planModifiers: [a.useStateForUnknown()] });
const ignoreCase = (left: string, right: string) => left.toLowerCase() === right.toLowerCase();

describe("state for an unknown, in a new element", () => {
  test.each([
    [
      "map",
      a.nestedMap({ name, id }, { required: true }),
      { x: { name: "x" } },
      { x: { name: "x" }, y: { name: "y" } },
    ],
    ["list", a.nestedList({ name, id }, { required: true }), [{ name: "x" }], [{ name: "x" }, { name: "y" }]],
    ["set", a.nestedSet({ name, id }, { required: true }), [{ name: "x" }], [{ name: "x" }, { name: "y" }]],
    ["block list", a.blockList({ name, id }), [{ name: "x" }], [{ name: "x" }, { name: "y" }]],
  ])("a new element of a %s is unknown, and the old one is kept", async (_kind, items, before, after) => {
    const { thing } = await setUp({ items });
    await thing.apply({ items: before });
    const { planned } = await thing.apply({ items: after });
    expect(Object.values(planned?.items ?? {})).toEqual([
      { name: "x", id: "v1" },
      { name: "y", id: unknown },
    ]);
    expect((await thing.plan({ items: after })).action).toBe("no-op");
  });

  test("a real null is kept", async () => {
    const { thing } = await setUp({ name, id }, { create: ({ plan }) => ({ ...plan, id: null }) });
    await thing.apply({ name: "a" });
    expect((await thing.apply({ name: "b" })).planned).toEqual({ name: "b", id: null });
  });
});

describe("position does not pair elements", () => {
  const items = (...names: string[]) => ({ items: names.map((each) => ({ name: each })) });

  test.each([
    ["list", a.nestedList],
    ["set", a.nestedSet],
  ] as const)("a removal from a %s", async (_kind, collection) => {
    const { thing } = await setUp({ items: collection({ name, id }, { required: true }) });
    await thing.apply(items("x", "y", "z"));
    expect((await thing.apply(items("z", "y"))).planned?.items).toEqual([
      { name: "z", id: "v3" },
      { name: "y", id: "v2" },
    ]);
  });

  test("an element that takes another's place gets nothing from it", async () => {
    const { thing } = await setUp({ items: a.nestedList({ name, id }, { required: true }) });
    await thing.apply(items("x"));
    expect((await thing.apply(items("y"))).planned?.items).toEqual([{ name: "y", id: unknown }]);
  });

  test("with a key, an element is followed through an edit and a move", async () => {
    const { thing } = await setUp({ items: a.nestedList({ name, note, id }, { required: true, key: "name" }) });
    await thing.apply(items("x", "y"));
    const { planned } = await thing.apply({ items: [{ name: "y", note: "edited" }, { name: "x" }] });
    expect(planned?.items).toMatchObject([{ id: "v2" }, { id: "v1" }]);
  });

  test("an element that moved takes the configured spelling, the only one that Terraform accepts there", async () => {
    const { thing } = await setUp({
      items: a.nestedList({ name: a.string({ required: true, semanticEquals: ignoreCase }), id }, { required: true }),
    });
    await thing.apply(items("x", "y"));
    expect((await thing.apply(items("Y"))).state?.items).toEqual([{ name: "Y", id: "v2" }]);
  });
});

describe("an element that leaves a value open does not take the partner of one that states it", () => {
  const zone = a.string({ optional: true, computed: true });
  const stored = [
    { name: "x", zone: "east" },
    { name: "x", zone: "west" },
  ];

  test("when it is planned", async () => {
    const { thing } = await setUp({ items: a.nestedSet({ name, zone }, { required: true }) });
    thing.load({ items: stored });
    expect((await thing.plan({ items: [{ name: "x" }, { name: "x", zone: "east" }] })).action).toBe("no-op");
  });

  test("when replacement is decided", async () => {
    const fixed = a.string({ optional: true, computed: true, planModifiers: [a.requiresReplace()] });
    const { thing } = await setUp({ items: a.nestedSet({ name, zone: fixed }, { required: true }) });
    thing.load({ items: stored });
    expect((await thing.plan({ items: [{ name: "y" }, { name: "y", zone: "east" }] })).action).toBe("update");
  });

  test("when a result gets its spelling back", async () => {
    const spelled = a.string({ required: true, semanticEquals: ignoreCase });
    const { thing } = await setUp(
      { items: a.nestedSet({ name: spelled, zone }, { required: true }) },
      { create: () => ({ items: stored }) },
    );
    const { state } = await thing.apply({ items: [{ name: "X" }, { name: "X", zone: "east" }] });
    expect(state?.items).toEqual(stored.map((item) => ({ ...item, name: "X" })));
  });
});

describe("whether anything changes is decided after the modifiers", () => {
  test("one that cancels the only difference leaves no unknown", async () => {
    const sticky = a.string({ required: true, planModifiers: [{ plan: ({ prior }) => prior ?? undefined }] });
    const { thing } = await setUp({ sticky, revision });
    await thing.apply({ sticky: "a" });
    expect((await thing.plan({ sticky: "b" })).action).toBe("no-op");
  });

  test("one that makes the only difference makes computed values unknown", async () => {
    let content = "one";
    const hash = a.string({ computed: true, planModifiers: [{ plan: () => content }] });
    const { thing } = await setUp({ hash, revision });
    await thing.apply({});
    content = "two";
    expect((await thing.apply({})).planned).toEqual({ hash: "two", revision: unknown });
  });

  test("a value that a modifier derives stays known when something else changes", async () => {
    const hash = a.string({ computed: true, planModifiers: [{ plan: () => "same" }] });
    const { thing } = await setUp({ name, hash });
    await thing.apply({ name: "a" });
    expect((await thing.plan({ name: "b" })).planned).toEqual({ name: "b", hash: "same" });
  });

  test("both hold for the resource's normalize", async () => {
    let wanted = "one";
    const { thing } = await setUp(
      { name, hash: revision, revision },
      { normalize: ({ plan, prior }) => ({ ...plan, name: prior?.name ?? plan.name, hash: wanted }) },
    );
    await thing.apply({ name: "a" });
    expect((await thing.plan({ name: "b" })).action).toBe("no-op");
    wanted = "two";
    expect((await thing.apply({ name: "a" })).planned).toEqual({ name: "a", hash: "two", revision: unknown });
  });
});

describe("requiresReplace on a computed attribute", () => {
  test.each([
    ["before useStateForUnknown", [a.requiresReplace(), a.useStateForUnknown()]],
    ["after it", [a.useStateForUnknown(), a.requiresReplace()]],
    ["without it", [a.requiresReplace()]],
  ])("%s replaces only for a real change", async (_order, planModifiers) => {
    const { thing } = await setUp({ name, zone: a.string({ optional: true, computed: true, planModifiers }) });
    await thing.apply({ name: "a" });
    expect((await thing.apply({ name: "b" })).action).toBe("update");
    expect((await thing.plan({ name: "b", zone: "west" })).replace).toEqual([["zone"]]);
    expect((await thing.apply({ name: "b", zone: knownAfterApply("west") })).action).toBe("replace");
  });
});

describe("defaults in the elements of a set", () => {
  const rules = a.nestedSet({ name, protocol: a.string({ default: "tcp" }), id }, { required: true });

  test("each element still pairs with its configuration", async () => {
    const { thing } = await setUp({ rules });
    const config = [{ name: "dns" }, { name: "dns", protocol: "udp" }];
    await thing.apply({ rules: config });
    expect((await thing.plan({ rules: config.toReversed() })).action).toBe("no-op");
    expect((await thing.apply({ rules: [{ name: "web" }, ...config] })).planned?.rules).toEqual([
      { name: "web", protocol: "tcp", id: unknown },
      { name: "dns", protocol: "tcp", id: "v1" },
      { name: "dns", protocol: "udp", id: "v2" },
    ]);
  });

  test("two elements that a default makes equal are the user's mistake", async () => {
    const { thing } = await setUp({
      rules: a.nestedSet({ name, protocol: a.string({ default: "tcp" }) }, { required: true }),
    });
    const errors = await errorsOf(thing.plan({ rules: [{ name: "dns" }, { name: "dns", protocol: "tcp" }] }));
    expect(errors).toMatchObject([{ summary: "Repeated set element", path: ["rules"] }]);
  });
});

describe("an optional and computed attribute that is taken out of the configuration", () => {
  const zone = a.string({ optional: true, computed: true });

  test("is chosen again by the provider, once", async () => {
    const { thing } = await setUp({ zone, disks: a.nestedMap({ zone }, { optional: true }) });
    await thing.apply({ zone: "west", disks: { a: { zone: "west" }, b: {} } });
    const config = { disks: { a: {}, b: {} } };
    expect((await thing.plan({ ...config, zone: "west" })).action).toBe("update");
    expect(await thing.apply(config)).toMatchObject({
      action: "update",
      planned: { zone: unknown, disks: { a: { zone: unknown } } },
    });
    expect((await thing.plan(config)).action).toBe("no-op");
  });

  test("still shows after a failed update", async () => {
    const { thing } = await setUp({ zone }, { update: () => Promise.reject(new Error("down")) });
    await thing.apply({ zone: "west" });
    await errorsOf(thing.apply({}));
    expect((await thing.plan({})).action).toBe("update");
  });

  test("stays if the schema says so", async () => {
    const { thing } = await setUp({
      zone: a.string({ optional: true, computed: true, planModifiers: [a.useStateForUnknown()] }),
    });
    await thing.apply({ zone: "west" });
    expect((await thing.plan({})).action).toBe("no-op");
  });

  test("is no change if it never was in it", async () => {
    const { thing } = await setUp({ zone }, { import: () => ({ zone: "west" }) });
    await thing.import("1");
    expect((await thing.plan({})).action).toBe("no-op");
  });
});

describe("a change of spelling alone", () => {
  const host = a.string({ required: true, semanticEquals: ignoreCase, planModifiers: [a.requiresReplace()] });

  test("plans nothing", async () => {
    const { thing } = await setUp({ host, peers: a.nestedSet({ host }, { optional: true }), revision });
    await thing.apply({ host: "web", peers: [{ host: "a" }, { host: "b" }] });
    expect((await thing.plan({ host: "WEB", peers: [{ host: "B" }, { host: "A" }] })).action).toBe("no-op");
  });

  test("is no part of another change", async () => {
    const { thing } = await setUp({ host, note });
    await thing.apply({ host: "web" });
    expect(await thing.apply({ host: "WEB", note: "n" })).toMatchObject({ action: "update", state: { host: "web" } });
  });

  test("in a create, an update or a read is undone", async () => {
    const shout = (value: { host: string; peers: readonly { host: string }[]; note: string | null }) => ({
      ...value,
      host: value.host.toUpperCase(),
      peers: value.peers.map((peer) => ({ host: peer.host.toUpperCase() })).toReversed(),
    });
    const { thing } = await setUp(
      { host, peers: a.nestedSet({ host }, { required: true }), note },
      { create: ({ plan }) => shout(plan), update: ({ plan }) => shout(plan), read: ({ prior }) => shout(prior) },
    );
    const config = { host: "web", peers: [{ host: "a" }, { host: "b" }] };
    await thing.apply(config);
    await thing.apply({ ...config, note: "n" });
    expect(await thing.refresh()).toEqual({ host: "web", peers: expect.arrayContaining(config.peers), note: "n" });
  });
});
