import * as a from "@terramox/attribute";
import { describe, expect, test } from "vitest";
import { upgradeFrom, type AdoptContext } from "../src/index.js";
import { codecOf, complete, errorsOf, setUp, signal } from "./harness.js";

const schema = {
  id: a.number({ computed: true, nonNull: true, planModifiers: [a.useStateForUnknown()] }),
  name: a.string({ required: true }),
  size: a.number({ default: 8 }),
  rules: a.blockList({ port: a.number({ default: 80 }), serial: a.string({ computed: true }) }),
};
const identitySchema = { id: a.number({ required: true }) };
const identity = { schema: identitySchema, from: ({ id }: { id: number }) => ({ id }) };
const read = ({ prior, imported }: { prior: a.State<typeof schema>; imported: boolean }) => ({
  ...prior,
  name: imported ? "found" : prior.name,
});

describe("import", () => {
  test.each([["7"], [{ id: 7 }]])("by %j gives a state that needs no change", async (by) => {
    const { thing } = await setUp(schema, {
      identity,
      read,
      import: ({ id, identity }) => ({ id: identity?.id ?? Number(id) }),
    });
    expect(await thing.import(by)).toEqual({ id: 7, name: "found", size: 8, rules: [] });
    expect([thing.identity, thing.privateBytes]).toEqual([{ id: 7 }, undefined]);
    expect((await thing.plan({ name: "found" })).action).toBe("no-op");
  });

  test("hands private state to the read", async () => {
    const { thing } = await setUp(schema, {
      privateState: { hint: a.types.string },
      import: ({ id, privateState }) => (privateState.set("hint", id), {}),
      read: ({ prior, privateState }) => ({ ...prior, id: 1, name: privateState.get("hint") ?? "" }),
    });
    expect((await thing.import("by name")).name).toBe("by name");
  });

  test("is refused by name where it is not declared", async () => {
    const { thing } = await setUp(schema);
    expect(await errorsOf(thing.import("7"))).toMatchObject([{ summary: "Unable to import test_thing" }]);
  });

  test("generates a configuration that needs no change", async () => {
    const rules = [
      { port: 80, serial: "a" },
      { port: 22, serial: "b" },
    ];
    const { thing } = await setUp(schema, { read, import: () => ({ id: 7, rules }) });
    await thing.import("7");
    const config = await thing.generateConfig();
    expect(config).toEqual({
      id: null,
      name: "found",
      size: null,
      rules: [
        { port: null, serial: null },
        { port: 22, serial: null },
      ],
    });
    expect((await thing.plan(config)).action).toBe("no-op");
  });

  test("lets the resource edit that configuration", async () => {
    const { thing } = await setUp(schema, {
      generateConfig: ({ config, state }) => ({ ...config, name: `${state.id}` }),
    });
    thing.load({ id: 7, name: "a" });
    expect((await thing.generateConfig())?.name).toBe("7");
  });
});

describe("identity", () => {
  const drifting = {
    create: () => ({ id: 1, name: "a", size: 8, rules: [] }),
    read: ({ prior }: Parameters<typeof read>[0]) => ({ ...prior, id: 2 }),
  };

  test("may not change", async () => {
    const { thing } = await setUp(schema, { ...drifting, identity });
    await thing.apply({ name: "a" });
    expect((await errorsOf(thing.refresh()))[0]?.detail).toContain("had id = 1, and now has 2");
  });

  test("may if it is mutable", async () => {
    const { thing } = await setUp(schema, { ...drifting, identity: { ...identity, mutable: true } });
    await thing.apply({ name: "a" });
    await thing.refresh();
    expect(thing.identity).toEqual({ id: 2 });
  });

  test("is upgraded", async () => {
    const { server } = await setUp(schema, {
      identity: { ...identity, version: 1, upgrade: { 0: ({ key }) => ({ id: Number(key) }) } },
    });
    const request = { typeName: "test_thing", version: 0, rawIdentity: { json: Buffer.from('{"key":"7"}') } };
    const { upgradedIdentity } = await complete(server).upgradeResourceIdentity(request, signal);
    expect(codecOf(identitySchema).decode(upgradedIdentity)).toEqual({ id: 7 });
  });
});

describe("a stored state", () => {
  const old = { id: a.number({ computed: true, nonNull: true }), title: a.string({ required: true }) };
  const versioned = { version: 2, upgrade: { 0: upgradeFrom(old, ({ id, title }) => ({ id, name: title })) } };

  test("of an old version goes straight to the current one", async () => {
    const { thing } = await setUp(schema, versioned);
    thing.load({ id: 7, title: "a", removed: true }, { version: 0 });
    expect(await thing.plan({ name: "a" })).toMatchObject({
      action: "no-op",
      prior: { id: 7, name: "a", size: 8, rules: [] },
    });
  });

  test("of an old version has the blocks and defaults that its inferred type promises", () => {
    const read = upgradeFrom({ size: a.number({ default: 8 }), rules: a.blockList({}) }, (stored) => stored);
    expect(read({})).toEqual({ size: 8, rules: [] });
  });

  test("of the current version gains the attributes and blocks that were added", async () => {
    const { thing } = await setUp(schema, versioned);
    thing.load({ id: 7, name: "a" });
    expect(await thing.refresh()).toEqual({ id: 7, name: "a", size: null, rules: [] });
  });

  test.each([
    [1, { json: Buffer.from("{}") }, /version 1, and the current one is 2. The provider has no upgrade/],
    [3, { json: Buffer.from("{}") }, /newer release/],
    [2, { flatmap: { id: "7" } }, /Terraform 0.11/],
    [2, { json: Buffer.from('{"id": "secret') }, /^not valid JSON$/],
    [2, { json: Buffer.from('{"rules": 1}') }, /^rules: expected/],
    [0, { json: Buffer.from("[]") }, /not an object/],
  ])("that cannot be read is refused (%#)", async (version, rawState, detail) => {
    const { server } = await setUp(schema, versioned);
    const response = await complete(server).upgradeResourceState({ typeName: "test_thing", version, rawState }, signal);
    expect(response).toEqual({ diagnostics: [expect.objectContaining({ detail: expect.stringMatching(detail) })] });
  });
});

describe("a foreign state", () => {
  const adopt = ({ state, typeName }: AdoptContext) =>
    typeName !== "other_disk" && typeof state.id === "string" ? { id: Number(state.id.slice(4)) } : undefined;

  test("is adopted through a move, on a server that is not configured", async () => {
    const { thing } = await setUp(schema, { adopt, read, identity });
    await thing.moveFrom({
      typeName: "other_vm",
      state: { id: "pve/7", cores: 2 },
      privateBytes: Buffer.from('{"x":"eQ=="}'),
    });
    expect(thing.identity).toEqual({ id: 7 });
    expect(await thing.plan({ name: "found" })).toMatchObject({ action: "no-op", prior: { id: 7 } });
  });

  test.each([0, 1])("is adopted through an upgrade from version %d, where ours is 1", async (version) => {
    const { thing } = await setUp(schema, { adopt, version: 1 });
    thing.load({ id: "pve/7" }, { version });
    expect((await thing.refresh())?.id).toBe(7);
    expect((await thing.refresh())?.id).toBe(7);
  });

  test.each([[{ adopt }], [{}]])("that is not recognised is refused by name", async (hooks) => {
    const { thing } = await setUp(schema, hooks);
    const [error] = await errorsOf(
      thing.moveFrom({ typeName: "other_disk", state: { id: "pve/7" }, providerAddress: "example.com/a/other" }),
    );
    expect(error?.detail).toBe(
      "test_thing cannot take over the state of other_disk (version 0, from example.com/a/other).",
    );
  });
});
