import * as a from "@terramox/attribute";
import { describe, expect, test } from "vitest";
import { defineFunction, ProviderError, type Members } from "../src/index.js";
import { createDriver } from "../src/testing/index.js";
import { codecOf, complete, declare, errorsOf, provider, signal, untilAborted } from "./harness.js";

const name = a.string({ required: true });

async function start(members: Members<undefined>) {
  const server = complete(provider.createServer(members));
  await server.configureProvider({}, signal);
  return { server, core: await createDriver(server) };
}

test("a data source gets defaults, keeps the configured spelling and has a time limit", async () => {
  const test_host = provider.dataSource({
    schema: {
      host: a.string({ required: true, semanticEquals: (left, right) => left.toLowerCase() === right.toLowerCase() }),
      port: a.number({ default: 22 }),
      url: a.string({ computed: true }),
      timeouts: a.timeouts({ read: "5ms" }),
    },
    read: ({ config: { host, port }, signal }) =>
      host === "slow" ? untilAborted(signal) : { host: host.toUpperCase(), port, url: `${host}:${port}` },
  });
  const { core } = await start({ dataSources: { test_host } });
  expect(await core.readDataSource("test_host", { host: "a" })).toEqual({
    host: "a",
    port: 22,
    url: "a:22",
    timeouts: null,
  });
  expect((await errorsOf(core.readDataSource("test_host", { host: "slow" })))[0]?.detail).toContain("timeouts.read");
});

describe("an ephemeral resource", () => {
  const schema = { name, token: a.string({ computed: true }) };
  const lease = (events: string[]) =>
    provider.ephemeralResource({
      schema,
      privateState: { lease: a.types.number },
      open({ config, privateState, renewAt }) {
        privateState.set("lease", 1);
        renewAt(new Date(1000));
        return { ...config, token: "t" };
      },
      renew({ privateState }) {
        events.push(`renewed ${privateState.get("lease")}`);
        privateState.set("lease", (privateState.get("lease") ?? 0) + 1);
      },
      close: ({ privateState, signal }) =>
        void events.push(`closed ${privateState.get("lease")}, aborted: ${signal.aborted}`),
    });

  test("is opened, renewed and closed, even after StopProvider", async () => {
    const events: string[] = [];
    const { core } = await start({ ephemeralResources: { test_lease: lease(events) } });
    const opened = await core.open("test_lease", { name: "a" });
    expect(opened).toMatchObject({ result: { name: "a", token: "t" }, renewAt: new Date(1000) });
    expect(await opened.renew()).toBeUndefined();
    await opened.renew();
    await core.stop();
    await opened.close();
    expect(events).toEqual(["renewed 1", "renewed 2", "closed 1, aborted: false"]);
  });

  test("is closed if its result is refused, and the error quotes no value", async () => {
    let closed = 0;
    const faulty = provider.ephemeralResource({ schema, open: () => ({ name: "s3cret" }), close: () => void closed++ });
    const { core } = await start({ ephemeralResources: { test_lease: faulty } });
    await expect(core.open("test_lease", { name: "hunter2" })).rejects.toThrow(
      "name differs from its value in the configuration.",
    );
    expect(closed).toBe(1);
  });

  test("is neither opened nor closed while its configuration is unknown", async () => {
    const events: string[] = [];
    const { core } = await start({ ephemeralResources: { test_lease: lease(events) } });
    const opened = await core.open("test_lease", { name: a.unknown });
    await opened.close();
    expect([opened.result, events]).toEqual([{ name: a.unknown, token: a.unknown }, []]);
  });
});

describe("a list resource", () => {
  const resource = declare(
    { name, note: a.string({ optional: true }) },
    { identity: { schema: { name }, from: (state) => ({ name: state.name }) } },
  );
  const listing = (events: unknown[]) => ({
    resources: { test_thing: resource },
    listResources: {
      test_thing: provider.listResource({
        resource,
        schema: { fail_at: a.number({ default: -1 }) },
        async *list({ config, diagnostics }) {
          try {
            for (let index = 0; ; index++) {
              if (index === config.fail_at) throw new Error("page lost");
              if (index === 1) diagnostics.warning("Skipped one");
              events.push(index);
              yield { displayName: `#${index}`, state: { name: `n${index}`, note: "x" } };
            }
          } finally {
            events.push("ended");
          }
        },
      }),
    },
  });

  test("streams, and stops at the limit", async () => {
    const events: unknown[] = [];
    const { server } = await start(listing(events));
    for await (const event of server.listResource(
      { typeName: "test_thing", includeResourceObject: false, limit: 2 },
      signal,
    )) {
      events.push([event.displayName, event.resourceObject, event.diagnostics?.length]);
    }
    expect(events).toEqual([0, ["#0", undefined, 0], 1, ["#1", undefined, 1], "ended"]);
  });

  test("gives identities, and states on request", async () => {
    const { core } = await start(listing([]));
    expect(await core.list("test_thing", {}, { limit: 1, includeState: true })).toEqual([
      { displayName: "#0", identity: { name: "n0" }, state: { name: "n0", note: "x" } },
    ]);
  });

  test("ends with the error that interrupts it", async () => {
    const { core } = await start(listing([]));
    expect(await errorsOf(core.list("test_thing", { fail_at: 2 }))).toMatchObject([
      { summary: "Unable to list test_thing", detail: "page lost" },
    ]);
  });
});

describe("an action", () => {
  const schema = { wait: a.bool({ default: false }) };
  const actions = {
    test_run: provider.action({
      schema,
      plan: ({ diagnostics }) => diagnostics.warning("It will run"),
      async invoke({ config, progress, signal }) {
        progress("one");
        if (config.wait) await untilAborted(signal);
        progress("two");
      },
    }),
  };

  test("is planned, and reports progress", async () => {
    const { core } = await start({ actions });
    expect(await core.invoke("test_run")).toMatchObject({
      progress: ["one", "two"],
      warnings: [{ summary: "It will run" }],
    });
  });

  test("sends progress while it runs, and completes with an error when stopped", async () => {
    const { server } = await start({ actions });
    const events = [];
    for await (const event of server.invokeAction(
      { actionType: "test_run", config: codecOf(schema).encode({ wait: true }) },
      signal,
    )) {
      events.push(event);
      await server.stopProvider({}, signal);
    }
    expect(events).toMatchObject([
      { message: "one" },
      { type: "completed", diagnostics: [{ summary: "Unable to invoke test_run" }] },
    ]);
  });
});

describe("a function", () => {
  const functions = {
    join: defineFunction({
      parameters: [{ name: "separator", type: a.types.nullable(a.types.string) }],
      variadic: { name: "parts", type: a.types.number, validators: [a.validators.integer()] },
      returns: a.types.object({ text: a.types.string }),
      call(separator, ...parts) {
        if (separator === "") throw new ProviderError("The separator is empty.", { path: ["separator"] });
        return { text: parts.join(separator ?? ",") };
      },
    }),
  };

  test("takes null and variadic arguments", async () => {
    const { core } = await start({ functions });
    expect(await core.call("join", null, 1, 2)).toEqual({ text: "1,2" });
    expect(await core.call("join", "-")).toEqual({ text: "" });
    expect(await core.call("join", "-", a.unknown)).toBe(a.unknown);
  });

  test.each([
    [["", 1], "The separator is empty", [0]],
    [["-", 1, 0.5, 2], "Invalid value: parts must be a whole number", [2]],
    [[], "join takes at least 1 arguments, not 0", []],
  ])("blames the right argument of %j", async (values, summary, path) => {
    const { core } = await start({ functions });
    expect(await errorsOf(core.call("join", ...values))).toMatchObject([{ summary, path }]);
  });
});
