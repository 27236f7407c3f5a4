import * as a from "@terramox/attribute";
import { expectTypeOf, test } from "vitest";
import { defineFunction, defineProvider, upgradeFrom } from "../src/index.js";

const provider = defineProvider({
  name: "test",
  schema: { host: a.string({ required: true }), port: a.number({ default: 443 }) },
  configure: async ({ config }) => ({ url: `${config.host}:${config.port.toFixed()}` }),
});
const schema = {
  id: a.string({ computed: true, nonNull: true }),
  name: a.string({ required: true }),
  note: a.string({ optional: true }),
  password: a.string({ optional: true, writeOnly: true }),
  disks: a.nestedMap({ size: a.number({ required: true }), serial: a.string({ computed: true }) }, { optional: true }),
};
const state = { id: "1", name: "a" };
const handlers = { schema, create: () => state, read: () => null, delete: () => undefined };

test("a resource's hooks are typed by its schema, identity and private state", () => {
  provider.resource({
    schema,
    privateState: { etag: a.types.string },
    identity: { schema: { id: a.string({ required: true }) }, from: ({ id }) => ({ id }) },
    validators: [a.validators.atMostOneOf("note", "password")],
    validate({ config }) {
      expectTypeOf(config.name).toEqualTypeOf<string | a.Unknown>();
    },
    async create({ plan, config, data, privateState, save }) {
      expectTypeOf(data).toEqualTypeOf<{ url: string }>();
      expectTypeOf(plan.name).toEqualTypeOf<string>();
      expectTypeOf(plan.id).toEqualTypeOf<string | a.Unknown>();
      expectTypeOf(plan.password).toEqualTypeOf<null>();
      expectTypeOf(config.password).toEqualTypeOf<string | null>();
      expectTypeOf(privateState.get("etag")).toEqualTypeOf<string | undefined>();
      save({ ...plan, id: "1" });
      return { id: "1", name: plan.name, disks: { a: { size: 1 } } };
    },
    read({ prior }) {
      expectTypeOf(prior.id).toEqualTypeOf<string>();
      return prior;
    },
    delete: () => undefined,
    plan({ action, prior, plan, data }) {
      expectTypeOf(data).toEqualTypeOf<{ url: string } | undefined>();
      if (action === "create") expectTypeOf(prior).toEqualTypeOf<null>();
      if (action === "delete") expectTypeOf(plan).toEqualTypeOf<null>();
      if (action === "update") return { plan: { ...plan, id: prior.id } };
    },
    import: ({ id, identity }) => ({ id: identity === undefined ? id : identity.id }),
    version: 1,
    upgrade: { 0: upgradeFrom({ title: schema.name }, ({ title }) => ({ name: title })) },
  });
});

test("a function's arguments are typed by its parameters", () => {
  defineFunction({
    parameters: [
      { name: "a", type: a.types.string },
      { name: "b", type: a.types.nullable(a.types.bool) },
    ],
    variadic: { name: "rest", type: a.types.number },
    returns: a.types.list(a.types.string),
    call(...values) {
      expectTypeOf(values).toEqualTypeOf<[string, boolean | null, ...number[]]>();
      return [values[0]];
    },
  });
});

test("wrong handlers do not compile", () => {
  // @ts-expect-error the plan still has unknowns
  provider.resource({ ...handlers, create: ({ plan }) => plan });
  // @ts-expect-error an unknown is left inside a nested attribute
  provider.resource({ ...handlers, create: ({ plan }) => ({ ...plan, id: "1" }) });
  // @ts-expect-error a nonNull attribute is missing
  provider.resource({ ...handlers, create: () => ({ name: "a" }) });
  // @ts-expect-error a value of another type
  provider.resource({ ...handlers, create: () => ({ ...state, note: 1 }) });
  // @ts-expect-error a write-only value in the state
  provider.resource({ ...handlers, create: () => ({ ...state, password: "x" }) });
  // @ts-expect-error a read that forgets to return
  provider.resource({ ...handlers, read: async () => {} });
  // @ts-expect-error a value that may be unknown, used as a string
  provider.resource({ ...handlers, validate: ({ config }) => void config.name.length });
  // @ts-expect-error an attribute that does not exist
  provider.resource({ ...handlers, delete: ({ prior }) => void prior.nmae });
  // @ts-expect-error a private key that is not declared
  provider.resource({ ...handlers, delete: ({ privateState }) => privateState.set("etag", "x") });
  // @ts-expect-error a rule that names no attribute
  provider.resource({ ...handlers, validators: [a.validators.atMostOneOf("note", "typo")] });
  provider.resource({
    ...handlers,
    // @ts-expect-error an identity of another type
    identity: { schema: { id: a.number({ required: true }) }, from: ({ id }) => ({ id }) },
  });
  // @ts-expect-error a misspelt hook
  provider.resource({ ...handlers, improt: () => state });
  // @ts-expect-error a result of another type
  defineFunction({ parameters: [], returns: a.types.string, call: () => 1 });
});

test("a member fits only its own place", () => {
  const resource = provider.resource(handlers);
  provider.createServer({ resources: { test_a: resource, test_b: async () => resource } });
  // @ts-expect-error a resource among the data sources
  provider.createServer({ dataSources: { test_a: resource } });
  // @ts-expect-error a provider that lacks the resource's data
  defineProvider({ name: "other" }).createServer({ resources: { test_a: resource } });
  // @ts-expect-error an item of another resource
  provider.listResource({ resource, schema: {}, list: () => [{ displayName: "", state: { id: 1 } }] });
});
