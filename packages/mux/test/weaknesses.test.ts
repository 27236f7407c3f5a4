// Where the mux departs from terraform-plugin-mux on purpose. docs/mux.md lists the same twelve points.
import { bundleProvider } from "@terramox/acctest";
import { launch, RpcError, type ProviderServer, type SchemaAttribute, type SchemaBlock } from "@terramox/protocol";
import { encodeValue } from "@terramox/protocol/values";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createMux } from "../src/index.js";
import { details, error, everything, fake, gate, read, signal, toArray, unimplemented, warning } from "./support.js";

test.each(["getMetadata", "getFunctions", "getProviderSchema"] as const)(
  "1. %s leaves no false duplicates",
  async (rpc) => {
    const mux = createMux([fake("a", { resources: ["x"], functions: ["f"] })]);
    await mux[rpc]({}, signal);
    expect(await read(mux, "x")).toEqual({ from: "a" });
    expect(await mux.callFunction({ name: "f", arguments: [] }, signal)).toEqual({ from: "a" });
    expect(details(await mux[rpc]({}, signal))).toEqual([]);
  },
);

describe("2. discovery", () => {
  test("starts clean after a gRPC error", async () => {
    const getProviderSchema = vi.fn(async () => ({})).mockRejectedValueOnce(new RpcError("unavailable", "dropped"));
    const mux = createMux([
      fake("a", { resources: ["x"] }),
      fake("b", {}, { getMetadata: undefined, getProviderSchema }),
    ]);
    expect(details(await read(mux, "x"))).toEqual(["dropped"]);
    expect(await read(mux, "x")).toEqual({ from: "a" });
  });

  test("outlives the caller that began it", async () => {
    const { opened, open } = gate();
    const member = fake(
      "a",
      {},
      {
        getMetadata: (_, signal) =>
          opened.then(() => (signal.throwIfAborted(), { resources: ["x"], serverCapabilities: everything })),
      },
    );
    const mux = createMux([member]);
    const impatient = new AbortController();
    const [first, second] = [read(mux, "x", impatient.signal), read(mux, "x")];
    impatient.abort();
    await expect(first).rejects.toMatchObject({ name: "AbortError" });
    open();
    expect(await second).toEqual({ from: "a" });
    expect(member.calls).toEqual(["getMetadata", "readResource"]);
  });
});

describe("3. a member that lacks a capability", () => {
  const old = () => fake("old", { resources: ["x"], serverCapabilities: {} });

  test("gets its schema call, once, before anything else", async () => {
    const member = old();
    const mux = createMux([member]);
    await Promise.all([mux.configureProvider({}, signal), mux.getMetadata({}, signal)]);
    await read(mux, "x");
    expect(member.calls).toEqual(["getMetadata", "getProviderSchema", "configureProvider", "readResource"]);
  });

  test.each(["getMetadata", "getProviderSchema"] as const)(
    "leaves generating configuration to Terraform, in %s",
    async (rpc) => {
      const modern = fake("modern", { resources: ["y"] });
      const capabilities = async (other: ReturnType<typeof fake>) =>
        (await createMux([modern, other])[rpc]({}, signal)).serverCapabilities;
      expect(await capabilities(old())).toEqual({ ...everything, generateResourceConfig: false });
      expect(await capabilities(fake("no resources", { serverCapabilities: {} }))).toEqual(everything);
    },
  );

  test("is not sent a move", async () => {
    const request = { sourceProviderAddress: "", sourceTypeName: "y", sourceSchemaVersion: 0, targetTypeName: "x" };
    expect(details(await createMux([old()]).moveResourceState(request, signal))).toEqual([
      'Member "old", which has the resource type "x", cannot take over the state of another resource type.',
    ]);
  });
});

const identities = (name: string) => async () => ({ identitySchemas: { [name]: { identityAttributes: [] } } });

test.each([undefined, unimplemented])("4. older members take nothing from the others: %#", async (lacking) => {
  const mux = createMux([
    fake(
      "old",
      { functions: ["f"] },
      { getMetadata: lacking, getFunctions: lacking, getResourceIdentitySchemas: lacking },
    ),
    fake("new", { resources: ["x"] }, { getResourceIdentitySchemas: identities("x") }),
  ]);
  expect(await mux.getMetadata({}, signal)).toMatchObject({ resources: ["x"], functions: ["f"], diagnostics: [] });
  expect(await mux.getFunctions({}, signal)).toMatchObject({ functions: { f: {} }, diagnostics: [] });
  expect(await mux.getResourceIdentitySchemas({}, signal)).toMatchObject({
    identitySchemas: { x: {} },
    diagnostics: [],
  });
});

describe.each([5, 6] as const)("a member behind protocol %i", (version) => {
  async function setUp() {
    const script = await bundleProvider(new URL("programs/echo.ts", import.meta.url));
    const server = await launch(process.execPath, { args: [script], protocols: [version] });
    onTestFinished(() => server.close());
    return createMux([{ name: "echo", server }]);
  }

  test("5. gets all of a list request", async () => {
    const mux = await setUp();
    const events = await toArray(mux.listResource({ typeName: "x", limit: 7, includeResourceObject: true }, signal));
    expect(events).toMatchObject([{ displayName: "7 true" }]);
    const request = {
      typeName: "x",
      limit: encodeValue("number", 7),
      includeResourceObject: encodeValue("bool", true),
    };
    expect(await mux.validateListResourceConfig(request, signal)).toMatchObject({
      diagnostics: [{ summary: "7 true" }],
    });
  });

  test("6. keeps its capabilities", async () => {
    const mux = await setUp();
    for (const rpc of ["getMetadata", "getProviderSchema"] as const) {
      expect((await mux[rpc]({}, signal)).serverCapabilities).toEqual(everything);
      expect(await mux.planResourceChange({ typeName: "x" }, signal)).toMatchObject({
        diagnostics: [{ summary: "asked" }],
      });
    }
  });
});

test("7. all members are stopped at once, whatever one of them does", async () => {
  const { opened, open } = gate();
  const mux = createMux([
    fake("slow", {}, { stopProvider: () => opened.then(() => ({ error: "late" })) }),
    fake("broken", {}, { stopProvider: () => Promise.reject(new Error("gone")) }),
    fake("last", {}, { stopProvider: async () => (open(), {}) }),
  ]);
  expect(await mux.stopProvider({}, signal)).toEqual({ error: "slow: late\nbroken: gone" });
});

test.each(["validateProviderConfig", "configureProvider"] as const)(
  "8. %s keeps every diagnostic, once",
  async (rpc) => {
    const saying = (name: string, diagnostics: ReturnType<typeof error>[]) =>
      fake(name, {}, { [rpc]: async () => ({ diagnostics }) });
    const elsewhere = { ...error("wrong"), path: ["token"] };
    const mux = createMux([
      saying("a", [warning("old")]),
      saying("b", [error("wrong"), warning("old"), elsewhere, warning("after")]),
    ]);
    expect((await mux[rpc]({}, signal)).diagnostics).toEqual([
      warning("old"),
      error("wrong"),
      elsewhere,
      warning("after"),
    ]);
  },
);

describe("9. provider schemas", () => {
  const url: SchemaAttribute = { name: "url", type: "string", optional: true };
  const port: SchemaAttribute = { name: "port", type: ["object", { a: "bool", b: "bool" }], optional: true };
  const proxy = (attributes: SchemaAttribute[], more = {}): SchemaBlock => ({
    blockTypes: [{ typeName: "proxy", nesting: "list", block: { attributes }, ...more }],
  });
  const compare = async (block: SchemaBlock) => {
    const mux = createMux([fake("a", { provider: { block: proxy([url, port]) } }), fake("b", { provider: { block } })]);
    return details(await mux.getProviderSchema({}, signal));
  };

  test("may differ in order, wording and limits", async () => {
    const reworded = { ...url, description: "The URL.", descriptionKind: "markdown", deprecated: true } as const;
    expect(
      await compare(proxy([{ ...port, type: ["object", { b: "bool", a: "bool" }] }, reworded], { maxItems: 1 })),
    ).toEqual([]);
  });

  test.each<[SchemaBlock, string]>([
    [proxy([port]), '"proxy.url" is of type "string" (optional) in "a", but absent in "b".'],
    [proxy([port, { ...url, type: "number" }]), 'but of type "number" (optional) in "b".'],
    [proxy([port, { ...url, sensitive: true }]), 'but of type "string" (optional, sensitive) in "b".'],
    [proxy([port, url], { nesting: "set" }), '"proxy" is a list block in "a", but a set block in "b".'],
  ])("are told apart by path: %#", async (block, message) => {
    expect(await compare(block)).toEqual([expect.stringContaining(message)]);
  });
});

test("10. errors name the members", async () => {
  const configureProvider = () => Promise.reject(new Error("why"));
  const mux = createMux([
    fake("a", { resources: ["x"] }),
    fake("b", {}, { configureProvider }),
    fake("c", { resources: ["x"] }),
  ]);
  expect(details(await read(mux, "x"))).toEqual(['The resource type "x" is in more than one member: "a", "c".']);
  expect((await mux.configureProvider({}, signal)).diagnostics).toMatchObject([
    { summary: 'Provider member "b" failed to be configured' },
  ]);
});

test("11. an identity or list resource must come from the member that has the resource", async () => {
  const mux = createMux([
    fake("a", { resources: ["x"] }),
    fake("b", { listResources: ["x"] }, { getResourceIdentitySchemas: identities("x") }),
  ]);
  expect(details(await mux.getProviderSchema({}, signal))).toEqual([
    'Member "b" has the list resource type "x", but that resource type belongs to "a".',
  ]);
  expect(details(await mux.getResourceIdentitySchemas({}, signal))).toEqual([
    'Member "b" has an identity schema for "x", but that resource type belongs to "a".',
  ]);
});

describe("12. however the routes were found", () => {
  const ways: [string, (mux: Required<ProviderServer>) => unknown][] = [
    ["discovery", () => {}],
    ["getMetadata", (mux) => mux.getMetadata({}, signal)],
    ["getProviderSchema", (mux) => mux.getProviderSchema({}, signal)],
  ];

  test.each(ways)("by %s, a duplicate fails and its neighbour works", async (_, prepare) => {
    const mux = createMux([fake("a", { resources: ["twice", "once"] }), fake("b", { resources: ["twice"] })]);
    await prepare(mux);
    expect(details(await read(mux, "twice"))).toEqual([expect.stringContaining("more than one member")]);
    expect(await read(mux, "once")).toEqual({ from: "a" });
  });

  test.each(ways)("by %s, a warning is shown once", async (_, prepare) => {
    const mux = createMux([fake("a", { resources: ["x"], diagnostics: [warning("old")] })]);
    const responses = [(await prepare(mux)) ?? {}, await read(mux, "x"), await read(mux, "x")];
    expect(responses.flatMap(details)).toEqual(["old"]);
  });

  test("duplicates come in one order, even among 50,000 names", async () => {
    const names = Array.from({ length: 50_000 }, (_, index) => `r${index}`);
    const mux = createMux([fake("a", { resources: [...names, "z", "b"] }), fake("b", { resources: ["z", "r7", "b"] })]);
    for (const rpc of ["getMetadata", "getProviderSchema"] as const) {
      expect(details(await mux[rpc]({}, signal)).map((detail) => detail.split('"')[1])).toEqual(["b", "r7", "z"]);
    }
  });
});
