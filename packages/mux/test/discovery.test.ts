import type { ProviderServer } from "@terramox/protocol";
import { describe, expect, test, vi } from "vitest";
import { createMux } from "../src/index.js";
import { details, error, fake, read, signal, unimplemented } from "./support.js";

test("nothing is started or called before the first request", async () => {
  const [member, factory] = [fake("a"), vi.fn(() => fake("b").server)];
  await createMux([member, { name: "b", server: factory }]).stopProvider({}, signal);
  expect([member.calls, factory.mock.calls]).toEqual([["stopProvider"], []]);
});

test("a hundred concurrent first calls cause one discovery", async () => {
  const member = fake("a", { resources: ["x"] });
  const factory = vi.fn(async () => member.server);
  const mux = createMux([{ name: "a", server: factory }]);
  const answers = await Promise.all(Array.from({ length: 100 }, () => read(mux, "x", new AbortController().signal)));
  expect(answers).toEqual(Array(100).fill({ from: "a" }));
  expect(factory).toHaveBeenCalledOnce();
  expect(member.calls.filter((rpc) => rpc !== "readResource")).toEqual(["getMetadata"]);
});

test("after getProviderSchema there is nothing to discover", async () => {
  const member = fake("a", { resources: ["x"] });
  const mux = createMux([member]);
  await mux.getProviderSchema({}, signal);
  await read(mux, "x");
  expect(member.calls).toEqual(["getProviderSchema", "readResource"]);
});

describe.each<[string, ProviderServer["getMetadata"]]>([
  ["is missing", undefined],
  ["is unimplemented", unimplemented],
  ["throws", () => Promise.reject(new Error("broken"))],
  ["reports an error", async () => ({ resources: ["wrong"], diagnostics: [error("broken")] })],
])("a member whose getMetadata %s", (_, getMetadata) => {
  const setUp = () => {
    const modern = fake("modern", { resources: ["y"] });
    return { modern, mux: createMux([modern, fake("old", { resources: ["x"] }, { getMetadata })]) };
  };

  test("is routed by its schema", async () => {
    const { mux, modern } = setUp();
    expect(await read(mux, "x")).toEqual({ from: "old" });
    expect(modern.calls).toEqual(["getMetadata"]);
  });

  test("is in the mux's own metadata", async () => {
    expect(await setUp().mux.getMetadata({}, signal)).toMatchObject({ resources: ["x", "y"], diagnostics: [] });
  });
});

test("a member that does not start gives a diagnostic, and is tried again", async () => {
  const server = vi.fn(async () => fake("go", { resources: ["x"] }).server);
  const mux = createMux([{ name: "go", server }]);
  const failure = {
    diagnostics: [{ severity: "error", summary: 'Provider member "go" failed to start', detail: "exited" }],
  };
  for (const rpc of [
    "getProviderSchema",
    "getMetadata",
    "getFunctions",
    "validateProviderConfig",
    "configureProvider",
  ] as const) {
    server.mockRejectedValueOnce(new Error("exited"));
    expect(await mux[rpc]({}, signal)).toMatchObject(failure);
  }
  expect(await read(mux, "x")).toEqual({ from: "go" });
});

test("a function that returns no server is told as that, and is called again", async () => {
  const server = vi.fn(() => fake("a", { resources: ["x"] }).server).mockReturnValueOnce(undefined as never);
  const mux = createMux([{ name: "a", server }]);
  expect(details(await read(mux, "x"))).toEqual(["Its server must be an object with methods, but is undefined."]);
  expect(await read(mux, "x")).toEqual({ from: "a" });
});

test("a member may be a promise, even one that has rejected", async () => {
  const mux = createMux([{ name: "late", server: Promise.reject(new Error("exited")) }]);
  await new Promise(setImmediate);
  expect(details(await read(mux, "x"))).toEqual(["exited"]);
});

test("error diagnostics of a discovery are not remembered", async () => {
  const getProviderSchema = vi.fn<Required<ProviderServer>["getProviderSchema"]>(async () => ({
    resourceSchemas: { x: { block: {} } },
  }));
  getProviderSchema.mockResolvedValueOnce({ diagnostics: [error("not yet")] });
  const mux = createMux([fake("a", {}, { getMetadata: undefined, getProviderSchema })]);
  expect(details(await read(mux, "x"))).toEqual(["not yet"]);
  expect(await read(mux, "x")).toEqual({ from: "a" });
});
