import * as a from "@terramox/attribute";
import { createLogger } from "@terramox/protocol";
import { describe, expect, test } from "vitest";
import { defineProvider, ProviderError } from "../src/index.js";
import { createDriver, knownAfterApply } from "../src/testing/index.js";
import { codecOf, complete, declare, errorsOf, provider, setUp, signal } from "./harness.js";

const schema = { name: a.string({ required: true }) };
const { encode } = codecOf(schema);

describe("members are built late", () => {
  const counting = () => {
    const built: string[] = [];
    const lazily = (name: string) => async () => (built.push(name), declare(schema));
    return {
      built,
      server: complete(provider.createServer({ resources: { test_a: lazily("a"), test_b: lazily("b") } })),
    };
  };

  test("not for metadata, and not to configure", async () => {
    const { server, built } = counting();
    expect(await server.getMetadata({}, signal)).toMatchObject({
      resources: ["test_a", "test_b"],
      serverCapabilities: { getProviderSchemaOptional: true },
    });
    await server.validateProviderConfig({}, signal);
    await server.configureProvider({}, signal);
    expect(built).toEqual([]);
  });

  test("only the one that a call names, and once", async () => {
    const { server, built } = counting();
    const validate = () =>
      server.validateResourceConfig(
        { typeName: "test_b", config: encode({ name: "x" }) },
        new AbortController().signal,
      );
    await Promise.all(Array.from({ length: 100 }, validate));
    expect(built).toEqual(["b"]);
    await server.getProviderSchema({}, signal);
    expect(built).toEqual(["b", "a"]);
  });

  test("an impossible one is named", async () => {
    const server = complete(provider.createServer({ resources: { test_a: () => declare({ count: schema.name }) } }));
    expect((await server.getProviderSchema({}, signal)).diagnostics?.[0]?.detail).toMatch(
      /^The resource test_a is invalid: "count"/,
    );
  });
});

describe("configuration", () => {
  const providerSchema = { host: a.string({ required: true }), port: a.number({ default: 443 }) };
  const build = (options: { configureUnknown?: () => string } = {}) => {
    const own = defineProvider({
      name: "test",
      schema: providerSchema,
      configure({ config }) {
        if (config.host === "bad") throw new ProviderError("Bad host", { path: ["host"] });
        return `${config.host}:${config.port}`;
      },
      ...options,
    });
    const thing = own.resource({
      schema: { ...schema, via: a.string({ computed: true }) },
      create: ({ plan, data }) => ({ ...plan, via: data }),
      read: ({ prior, data }) => ({ ...prior, via: data }),
      delete: () => undefined,
    });
    const where = own.dataSource({
      schema: { via: a.string({ computed: true }) },
      read: ({ data }) => ({ via: data }),
    });
    return own.createServer({ resources: { test_thing: thing }, dataSources: { test_where: where } });
  };
  const unknownHost = { config: { host: knownAfterApply("late") } };

  test("gives handlers their data, with defaults, anew for each command of a reattached process", async () => {
    const server = build();
    for (const host of ["a", "b"]) {
      expect(await (await createDriver(server, { config: { host } })).readDataSource("test_where")).toEqual({
        via: `${host}:443`,
      });
    }
  });

  test("that fails leaves no earlier data behind", async () => {
    const server = complete(build());
    const configure = (host: string) =>
      server.configureProvider({ config: codecOf(providerSchema).encode({ host }) }, signal);
    await configure("a");
    expect((await configure("bad")).diagnostics).toMatchObject([{ summary: "Bad host", path: ["host"] }]);
    expect((await server.readDataSource({ typeName: "test_where" }, signal)).diagnostics).toMatchObject([
      { summary: "Provider not configured" },
    ]);
  });

  test("that is unknown in the plan still plans, and says what was not refreshed", async () => {
    const core = await createDriver(() => build(), unknownHost);
    const thing = core.resource("test_thing");
    expect(await thing.apply({ name: "a" })).toMatchObject({ state: { via: "late:443" }, warnings: [] });
    expect(await thing.plan({ name: "a" })).toMatchObject({
      action: "no-op",
      warnings: [{ detail: expect.stringContaining("host will be known") }],
    });
    expect(await errorsOf(core.readDataSource("test_where"))).toMatchObject([
      { summary: "Provider configuration is not known yet" },
    ]);
  });

  test("that is unknown can be enough for the provider", async () => {
    const core = await createDriver(build({ configureUnknown: () => "offline" }), unknownHost);
    expect(await core.readDataSource("test_where")).toEqual({ via: "offline" });
  });

  test("that is unknown defers only a request that allows it", async () => {
    const server = complete(build());
    const clientCapabilities = { deferralAllowed: true };
    await server.configureProvider(
      { config: codecOf(providerSchema).encode({ host: a.unknown }), clientCapabilities },
      signal,
    );
    const request = { typeName: "test_thing", config: codecOf({ ...schema, via: schema.name }).encode({ name: "a" }) };
    expect((await server.planResourceChange(request, signal)).deferred).toBeUndefined();
    expect((await server.planResourceChange({ ...request, clientCapabilities }, signal)).deferred).toEqual({
      reason: "providerConfigUnknown",
    });
  });
});

describe("whatever is thrown becomes a diagnostic", () => {
  test.each([
    [new Error("outer", { cause: new Error("inner") }), "outer: inner"],
    [new TypeError("fetch failed", { cause: new Error("ECONNREFUSED") }), "fetch failed: ECONNREFUSED"],
    [new TypeError("x is undefined"), expect.stringMatching(/^x is undefined\n\nThis is a fault in the provider/)],
    ["text", "text"],
    [{ token: "s3cret" }, "an object that is not an Error was thrown"],
  ])("%s", async (thrown, detail) => {
    const { thing } = await setUp(schema, { create: () => Promise.reject(thrown) });
    expect(await errorsOf(thing.apply({ name: "a" }))).toEqual([
      { severity: "error", summary: "Unable to create test_thing", detail },
    ]);
  });

  test("in the provider's words, with the stack in the log alone", async () => {
    const lines: string[] = [];
    const own = defineProvider({
      name: "test",
      describeError: (error, { operation }) =>
        error instanceof RangeError ? { detail: `Too many to ${operation}.`, path: ["name"] } : undefined,
    });
    const resources = { test_thing: declare(schema, { create: () => Promise.reject(new RangeError("s3cret")) }) };
    const core = await createDriver(
      own.createServer(
        { resources },
        { log: createLogger("test", { level: "trace", write: (line) => lines.push(line) }) },
      ),
    );
    expect(await errorsOf(core.resource("test_thing").apply({ name: "a" }))).toMatchObject([
      { detail: "Too many to create.", path: ["name"] },
    ]);
    expect(lines.join()).toContain("provider.test.ts");
    expect(lines.join()).not.toContain("s3cret");
  });

  const named = [
    "validateResourceConfig",
    "upgradeResourceState",
    "upgradeResourceIdentity",
    "readResource",
    "planResourceChange",
    "applyResourceChange",
    "importResourceState",
    "moveResourceState",
    "generateResourceConfig",
    "validateDataResourceConfig",
    "readDataSource",
    "validateEphemeralResourceConfig",
    "openEphemeralResource",
    "renewEphemeralResource",
    "closeEphemeralResource",
    "validateListResourceConfig",
    "validateActionConfig",
    "planAction",
  ] as const;

  test.each(named)("%s, for a name that the provider lacks", async (rpc) => {
    const request = { typeName: "constructor", targetTypeName: "constructor", actionType: "constructor" };
    const { diagnostics } = await complete(provider.createServer({}))[rpc](request as never, signal);
    expect(diagnostics).toMatchObject([{ severity: "error", detail: expect.stringContaining('named "constructor"') }]);
  });

  test.each([[[0x81, 0xa4]], [[0x93, 1, 2, 3]]])(
    "and a failed apply keeps the prior state, for the msgpack %j",
    async (bytes) => {
      const { server } = await setUp(schema);
      const request = {
        typeName: "test_thing",
        priorState: encode({ name: "a" }),
        plannedState: { msgpack: Uint8Array.from(bytes) },
        plannedPrivate: Buffer.from("x"),
      };
      expect(await complete(server).applyResourceChange(request, signal)).toMatchObject({
        diagnostics: [{ severity: "error" }],
        newState: request.priorState,
        private: request.plannedPrivate,
      });
    },
  );
});

test("a caller may leave out the signal", async () => {
  const server = complete(provider.createServer({ resources: { test_thing: declare(schema) } }));
  const none = undefined as never;
  await server.configureProvider({}, none);
  const currentState = encode({ name: "x" });
  expect(await server.readResource({ typeName: "test_thing", currentState }, none)).toMatchObject({
    newState: currentState,
    diagnostics: [],
  });
});
