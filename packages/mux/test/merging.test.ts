import type { Schema } from "@terramox/protocol";
import { encodeValue } from "@terramox/protocol/values";
import { expect, test } from "vitest";
import { createMux } from "../src/index.js";
import { details, error, everything, fake, signal } from "./support.js";

const all = (name: string) => ({
  resources: [name],
  dataSources: [name],
  ephemeralResources: [name],
  listResources: [name],
  actions: [name],
  functions: [name],
  stateStores: [name],
});
const settings: Schema = { block: { attributes: [{ name: "token", type: "string", optional: true }] } };
const empty: Schema = { block: {} };

test("all seven kinds are merged", async () => {
  const mux = createMux([fake("a", { ...all("a"), provider: settings }), fake("b", all("b"))]);
  const { provider, providerMeta, serverCapabilities, diagnostics, ...named } = await mux.getProviderSchema({}, signal);
  expect([provider, providerMeta, serverCapabilities, diagnostics]).toEqual([settings, undefined, everything, []]);
  expect(Object.values(named).map((schemas) => Object.keys(schemas).sort())).toEqual(Array(7).fill(["a", "b"]));
  expect(await mux.getMetadata({}, signal)).toMatchObject(
    Object.fromEntries(Object.keys(all("")).map((kind) => [kind, ["a", "b"]])),
  );
  expect(Object.keys((await mux.getFunctions({}, signal)).functions!).sort()).toEqual(["a", "b"]);
});

test("a duplicate of any kind is an error, and the first member's schema is kept", async () => {
  const mux = createMux([fake("a", all("x")), fake("b", all("x"))]);
  const { diagnostics, resourceSchemas } = await mux.getProviderSchema({}, signal);
  expect(diagnostics).toHaveLength(7);
  expect(resourceSchemas).toEqual({ x: { block: { description: "a" } } });
  expect(details(await mux.getFunctions({}, signal))).toEqual([
    'The function "x" is in more than one member: "a", "b".',
  ]);
});

test("provider_meta schemas must agree too", async () => {
  const withMeta = (name: string, providerMeta: Schema) =>
    fake(name, {}, { getProviderSchema: async () => ({ providerMeta }) });
  const response = await createMux([withMeta("a", settings), withMeta("b", empty)]).getProviderSchema({}, signal);
  expect(details(response)).toEqual([expect.stringContaining('provider_meta schemas of two members differ: "token"')]);
});

test("a member without settings joins others only with takesConfig: false", async () => {
  const [plain, configurable] = [fake("plain", { provider: empty }), fake("configurable", { provider: settings })];
  expect(details(await createMux([configurable, plain]).getProviderSchema({}, signal))[0]).toContain(
    "takesConfig: false",
  );

  const mux = createMux([configurable, { ...plain, takesConfig: false }]);
  expect(await mux.getProviderSchema({}, signal)).toMatchObject({ provider: settings, diagnostics: [] });
  const request = {
    config: encodeValue(["object", { token: "string" }], { token: "secret" }),
    terraformVersion: "1.9.0",
  };
  for (const rpc of ["validateProviderConfig", "configureProvider"] as const) {
    await mux[rpc](request, signal);
    expect(configurable.requests.at(-1)).toBe(request);
    expect(plain.requests.at(-1)).toEqual({ ...request, config: encodeValue(["object", {}], {}) });
  }
});

test("takesConfig: false is refused for a member that has settings", async () => {
  const mux = createMux([{ ...fake("a", { provider: settings }), takesConfig: false }]);
  expect(details(await mux.getProviderSchema({}, signal))).toEqual([
    'Member "a" has takesConfig: false, but its provider schema has "token".',
  ]);
});

test("validation goes on after an error, and configuration does not", async () => {
  const refuse = async () => ({ diagnostics: [error("wrong")] });
  const last = fake("last");
  const mux = createMux([fake("first", {}, { validateProviderConfig: refuse, configureProvider: refuse }), last]);
  expect(details(await mux.validateProviderConfig({}, signal))).toEqual(["wrong"]);
  expect(details(await mux.configureProvider({}, signal))).toEqual(["wrong"]);
  expect(last.calls).toEqual(["getMetadata", "validateProviderConfig"]);
});
