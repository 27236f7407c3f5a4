import * as a from "@terramox/attribute";
import type { ProviderServer } from "@terramox/protocol";
import { describe, expect, test } from "vitest";
import { createDriver, knownAfterApply, RuleViolation } from "../src/testing/index.js";
import { codecOf, complete, errorsOf, setUp } from "./harness.js";

const schema = {
  name: a.string({ required: true }),
  id: a.string({ computed: true }),
  key: a.string({ optional: true, writeOnly: true }),
  extra: a.nested({ size: a.number({ optional: true }) }, { optional: true, computed: true }),
};
const { encode, decode } = codecOf(schema);

/** A server without the framework's own checks, which agrees with what Terraform proposes. */
async function bare(overrides: ProviderServer) {
  const { getProviderSchema, validateProviderConfig, configureProvider, validateResourceConfig, upgradeResourceState } =
    complete((await setUp(schema)).server);
  const core = await createDriver({
    ...{ getProviderSchema, validateProviderConfig, configureProvider, validateResourceConfig, upgradeResourceState },
    readResource: async ({ currentState }) => ({ newState: currentState }),
    planResourceChange: async ({ proposedNewState }) => ({ plannedState: proposedNewState }),
    applyResourceChange: async ({ plannedState }) => ({ newState: plannedState }),
    ...overrides,
  });
  return core.resource("test_thing");
}

const plans = (...values: object[]): ProviderServer => ({
  planResourceChange: async () => ({ plannedState: encode(values.shift()) }),
});
const applies = (value: object | null): ProviderServer => ({
  applyResourceChange: async () => ({ newState: encode(value) }),
});

test("calls a provider in Terraform's order", async () => {
  const calls: string[] = [];
  const { server } = await setUp({ name: schema.name });
  const recording = () =>
    new Proxy(server, { get: (target, rpc: keyof ProviderServer) => (rpc in target && calls.push(rpc), target[rpc]) });
  const thing = (await createDriver(recording)).resource("test_thing");
  await thing.apply({ name: "a" });
  calls.length = 0;
  await thing.apply({ name: "b" });
  const start = ["validateProviderConfig", "configureProvider", "upgradeResourceState"];
  const plan = ["validateResourceConfig", "planResourceChange"];
  expect(calls).toEqual([...start, "readResource", ...plan, ...start, ...plan, "applyResourceChange"]);
});

test("proposes prior computed values, but not those of a parent that was configured", async () => {
  const proposed: unknown[] = [];
  const thing = await bare({
    planResourceChange: async ({ proposedNewState }) => (
      proposed.push(decode(proposedNewState)),
      { plannedState: proposedNewState }
    ),
  });
  thing.load({ name: "a", id: "1", extra: { size: 1 } });
  await thing.plan({ name: "b" });
  expect(proposed).toEqual([{ name: "b", id: "1", key: null, extra: null }]);
});

describe("catches", () => {
  test.each<[string, ProviderServer, RegExp]>([
    ["a plan that changes a configured value", plans({ name: "A" }), /Invalid plan .* name is "A"/],
    ["a write-only value in the plan", plans({ name: "a", key: "k" }), /write-only key/],
    [
      "a final plan that differs",
      plans({ name: "a", id: "1" }, { name: "a", id: "2" }),
      /Invalid final plan .* id is "2"/,
    ],
    ["a result that differs", applies({ name: "a", id: "1" }), /after apply .* id is "1", but the plan has null/],
    ["an unknown in the result", applies({ name: "a", id: a.unknown }), /unknown value/],
    ["a create that gives null", applies(null), /The object is null/],
    ["a deferral", { planResourceChange: async () => ({ deferred: { reason: "unknown" } }) }, /deferred/],
  ])("%s", async (_name, overrides, message) => {
    const applying = (await bare(overrides)).apply({ name: "a" });
    await expect(applying).rejects.toThrow(RuleViolation);
    await expect(applying).rejects.toThrow(message);
  });

  test("a replacement that is asked for only during apply", async () => {
    const thing = await bare({
      async planResourceChange({ proposedNewState: plannedState }) {
        return { plannedState, requiresReplace: a.isWhollyKnown(decode(plannedState)) ? [["name"]] : [] };
      },
    });
    thing.load({ name: "a" });
    await expect(thing.apply({ name: knownAfterApply("b") })).rejects.toThrow(
      "The action was update, and is now replace.",
    );
  });

  test("a replace path that does not exist", async () => {
    const thing = await bare({
      planResourceChange: async ({ proposedNewState }) => ({
        plannedState: proposedNewState,
        requiresReplace: [["typo"]],
      }),
    });
    thing.load({ name: "a" });
    await expect(thing.plan({ name: "b" })).rejects.toThrow(/typo, which does not exist/);
  });
});

test("keeps the prior state when a failed update gives none, and drops private bytes that a read omits", async () => {
  const thing = await bare({
    applyResourceChange: async () => ({ diagnostics: [{ severity: "error", summary: "No" }] }),
  });
  thing.load({ name: "a" }, { privateBytes: Buffer.from("x") });
  await errorsOf(thing.apply({ name: "b" }));
  expect([thing.state?.name, thing.tainted, thing.privateBytes]).toEqual(["a", false, undefined]);
});

test("a test's configuration must fit the schema", async () => {
  await expect((await bare({})).plan({ nmae: "a" })).rejects.toThrow(/nmae/);
});
