import { RpcError, type ProviderServer, type Rpc } from "@terramox/protocol";
import { decodeValue, encodeValue } from "@terramox/protocol/values";
import { describe, expect, test } from "vitest";
import { createMux } from "../src/index.js";
import { details, fake, read, signal, toArray } from "./support.js";

const routed = {
  resources: [
    "validateResourceConfig",
    "upgradeResourceState",
    "upgradeResourceIdentity",
    "readResource",
    "planResourceChange",
    "applyResourceChange",
    "importResourceState",
    "generateResourceConfig",
    "moveResourceState",
  ],
  dataSources: ["validateDataResourceConfig", "readDataSource"],
  ephemeralResources: [
    "validateEphemeralResourceConfig",
    "openEphemeralResource",
    "renewEphemeralResource",
    "closeEphemeralResource",
  ],
  listResources: ["validateListResourceConfig", "listResource"],
  actions: ["validateActionConfig", "planAction", "invokeAction"],
  functions: ["callFunction"],
  stateStores: [
    "validateStateStoreConfig",
    "configureStateStore",
    "readStateBytes",
    "writeStateBytes",
    "lockState",
    "unlockState",
    "getStates",
    "deleteState",
  ],
} as const;
const cases = Object.entries(routed).flatMap(([kind, rpcs]) => rpcs.map((rpc) => [rpc, kind] as const));

async function* chunks(typeName: string) {
  yield { meta: { typeName, stateId: "default" }, bytes: Uint8Array.of(1), totalLength: 2 };
  yield { bytes: Uint8Array.of(2), totalLength: 2 };
}

async function call(mux: Required<ProviderServer>, rpc: Rpc, kind: string, name: string) {
  const key =
    rpc === "moveResourceState" ? "targetTypeName" : ({ actions: "actionType", functions: "name" }[kind] ?? "typeName");
  const answer = mux[rpc]((rpc === "writeStateBytes" ? chunks(name) : { [key]: name }) as never, signal);
  return Symbol.asyncIterator in answer ? toArray<unknown>(answer) : [await answer];
}

describe.each(cases)("%s", (rpc, kind) => {
  test("reaches the owner, with no schema built", async () => {
    // Every other kind has the name too, in another member. A list resource has to stay with its resource.
    const others = Object.keys(routed).filter(
      (other) => other !== kind && !(kind === "listResources" && other === "resources"),
    );
    const decoy = fake("decoy", Object.fromEntries(others.map((other) => [other, ["x"]])));
    const owner = fake("owner", { [kind]: ["x"] });
    const answers = await call(createMux([decoy, owner]), rpc, kind, "x");
    expect(answers).toEqual(
      Array(/^(listResource|invokeAction|readStateBytes)$/.test(rpc) ? 2 : 1).fill({ from: "owner" }),
    );
    expect([decoy.calls, owner.calls]).toEqual([["getMetadata"], ["getMetadata", rpc]]);
  });

  test.each([
    ["constructor", 'has no [a-z ]+ "constructor"'],
    ["x", `Member "old" has the [a-z ]+ "x", but no ${rpc} method`],
  ])("answers for %s, which nobody can", async (name, pattern) => {
    const mux = createMux([fake("old", { [kind]: ["x"] }, { [rpc]: undefined })]);
    const text = expect.stringMatching(pattern);
    const refusal = {
      diagnostics: [{ severity: "error", detail: text }],
      ...(rpc === "invokeAction" && { type: "completed" }),
    };
    expect(await call(mux, rpc, kind, name)).toMatchObject([rpc === "callFunction" ? { error: { text } } : refusal]);
  });
});

test("the request, the signal and an error pass through unchanged", async () => {
  const thrown = new RpcError("aborted", "no");
  const request = { typeName: "x" };
  const seen: unknown[] = [];
  const mux = createMux([
    fake("a", { resources: ["x"] }, { readResource: (...args) => (seen.push(...args), Promise.reject(thrown)) }),
  ]);
  await expect(mux.readResource(request, signal)).rejects.toBe(thrown);
  expect(seen[0]).toBe(request);
  expect(seen[1]).toBe(signal);
});

test("a state is written with all its chunks, if the first one names the store", async () => {
  let written;
  const mux = createMux([
    fake("a", { stateStores: ["x"] }, { writeStateBytes: async (all) => ((written = await toArray(all)), {}) }),
  ]);
  await mux.writeStateBytes(chunks("x"), signal);
  expect(written).toEqual(await toArray(chunks("x")));

  const headless = chunks("x");
  await headless.next();
  expect(details(await mux.writeStateBytes(headless, signal))).toEqual([
    "The first chunk of a state must name its state store.",
  ]);
});

describe("a member without planDestroy", () => {
  const priorPrivate = Uint8Array.of(7);
  const setUp = () => createMux([fake("old", { resources: ["x"], serverCapabilities: {} })]);

  test.each([undefined, encodeValue("string", null), { json: Buffer.from(" null\n") }])(
    "is spared a destroy plan: %j",
    async (proposedNewState) => {
      const response = await setUp().planResourceChange({ typeName: "x", proposedNewState, priorPrivate }, signal);
      expect([decodeValue("string", response.plannedState), response.plannedPrivate]).toEqual([null, priorPrivate]);
    },
  );

  test("gets other plans", async () => {
    const proposedNewState = encodeValue(["object", {}], {});
    expect(await setUp().planResourceChange({ typeName: "x", proposedNewState }, signal)).toEqual({ from: "old" });
  });
});

test("muxes nest, and still build no schema", async () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => fake(name, { resources: [name], functions: [name] }));
  const inner = createMux([{ name: "innermost", server: createMux([a!]) }, b!]);
  const outer = createMux([{ name: "inner", server: inner }, c!]);
  expect(await outer.configureProvider({}, signal)).toEqual({ diagnostics: [] });
  expect(await read(outer, "a")).toEqual({ from: "a" });
  expect(a!.calls).toEqual(["getMetadata", "configureProvider", "readResource"]);
  const { resourceSchemas, diagnostics } = await outer.getProviderSchema({}, signal);
  expect([Object.keys(resourceSchemas!).sort(), diagnostics]).toEqual([["a", "b", "c"], []]);
});

test.each([
  [[], "at least one member"],
  [[fake("a"), fake("a")], 'named "a"'],
  [[fake("")], "needs a name and a server"],
])("a malformed list of members is refused: %#", (members, message) => {
  expect(() => createMux(members)).toThrow(message);
});
