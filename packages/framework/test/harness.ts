import { isUnknown, isWhollyKnown, objectType, type Attributes } from "@terramox/attribute";
import type { ProviderServer } from "@terramox/protocol";
import { decodeValue, encodeValue, type EncodedValue, type Value } from "@terramox/protocol/values";
import { expect } from "vitest";
import { defineProvider, type PrivateSchema, type ResourceDefinition } from "../src/index.js";
import { createDriver, DiagnosticsError } from "../src/testing/index.js";

export const provider = defineProvider({ name: "test" });
export const signal = new AbortController().signal;

/** Replaces each unknown with a string that was never used before, as a remote API would. */
export function filler() {
  let counter = 0;
  const fill = (value: unknown): never => {
    if (isUnknown(value)) return `v${++counter}` as never;
    if (isWhollyKnown(value as Value)) return value as never;
    if (Array.isArray(value)) return value.map(fill) as never;
    return Object.fromEntries(Object.entries(value as object).map(([key, child]) => [key, fill(child)])) as never;
  };
  return fill;
}

type Overrides<S extends Attributes, I extends Attributes, P extends PrivateSchema> = Partial<
  ResourceDefinition<undefined, S, I, P>
>;

/** A resource whose handlers agree with every plan, unless they are overridden. */
export function declare<S extends Attributes, I extends Attributes, P extends PrivateSchema>(
  schema: S,
  overrides: Overrides<NoInfer<S>, I, P> = {},
) {
  const fill = filler();
  return provider.resource<S, I, P>({
    schema,
    create: ({ plan }) => fill(plan),
    read: ({ prior }) => prior as never,
    update: ({ plan }) => fill(plan),
    delete: () => undefined,
    ...overrides,
  });
}

export async function setUp<S extends Attributes, I extends Attributes, P extends PrivateSchema>(
  schema: S,
  overrides: Overrides<NoInfer<S>, I, P> = {},
) {
  const server = provider.createServer({ resources: { test_thing: declare(schema, overrides) } });
  const core = await createDriver(server);
  return { server, core, thing: core.resource("test_thing") };
}

/** The error diagnostics of a command that must fail. */
export async function errorsOf(command: Promise<unknown>) {
  const error = await command.then(
    () => expect.unreachable("the command succeeded"),
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof DiagnosticsError)) throw error;
  return error.diagnostics.filter(({ severity }) => severity === "error");
}

/** For calling RPCs directly. */
export function codecOf(schema: Attributes) {
  const type = objectType(schema);
  return {
    encode: (value: unknown) => encodeValue(type, value as Value),
    decode: (encoded: EncodedValue | undefined) => decodeValue(type, encoded),
  };
}

export function complete(server: ProviderServer) {
  return server as Required<ProviderServer>;
}

export function untilAborted(abort: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => abort.addEventListener("abort", () => reject(abort.reason)));
}
