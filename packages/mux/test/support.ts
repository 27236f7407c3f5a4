import { RpcError, type ProviderServer, type Rpc, type RpcResponse, type Schema } from "@terramox/protocol";
import type { Diagnostic } from "@terramox/protocol/values";

export const signal = new AbortController().signal;
export const error = (summary: string): Diagnostic => ({ severity: "error", summary });
export const warning = (summary: string): Diagnostic => ({ severity: "warning", summary });
export const unimplemented = () => Promise.reject(new RpcError("unimplemented", "unknown method"));
export const everything = {
  planDestroy: true,
  getProviderSchemaOptional: true,
  moveResourceState: true,
  generateResourceConfig: true,
};

type Names = RpcResponse<"getMetadata">;

/** A member with these names, which records its calls. Any RPC without an override answers with the member's name. */
export function fake(name: string, names: Names & { provider?: Schema } = {}, overrides: ProviderServer = {}) {
  const { provider, ...metadata } = { serverCapabilities: everything, ...names };
  const schemas = (list: readonly string[] = []) =>
    Object.fromEntries(list.map((key) => [key, { block: { description: name } }]));
  const functions = Object.fromEntries(
    (names.functions ?? []).map((key) => [key, { parameters: [], return: { type: "bool" as const } }]),
  );
  async function* stream() {
    yield { from: name };
    yield { from: name };
  }
  const methods: Record<string, unknown> = {
    getMetadata: async () => metadata,
    getFunctions: async () => ({ functions }),
    getProviderSchema: async () => ({
      provider,
      functions,
      serverCapabilities: metadata.serverCapabilities,
      diagnostics: metadata.diagnostics,
      resourceSchemas: schemas(names.resources),
      dataSourceSchemas: schemas(names.dataSources),
      ephemeralResourceSchemas: schemas(names.ephemeralResources),
      listResourceSchemas: schemas(names.listResources),
      actionSchemas: schemas(names.actions),
      stateStoreSchemas: schemas(names.stateStores),
    }),
    listResource: stream,
    invokeAction: stream,
    readStateBytes: stream,
    then: undefined,
    ...overrides,
  };
  const calls: Rpc[] = [];
  const requests: unknown[] = [];
  const server: ProviderServer = new Proxy(
    {},
    {
      get(_, rpc: Rpc) {
        const method = (rpc in methods ? methods[rpc] : async () => ({ from: name })) as
          ((...args: unknown[]) => unknown) | undefined;
        return (
          method &&
          ((request: unknown, signal: AbortSignal) => (
            calls.push(rpc),
            requests.push(request),
            method(request, signal)
          ))
        );
      },
    },
  );
  return { name, server, calls, requests };
}

export function read(mux: Required<ProviderServer>, typeName: string, cancel = signal) {
  return mux.readResource({ typeName }, cancel);
}

export function details({ diagnostics = [] }: { diagnostics?: readonly Diagnostic[] }) {
  return diagnostics.map(({ summary, detail }) => detail?.split("\n")[0] ?? summary);
}

export async function toArray<T>(stream: AsyncIterable<T>) {
  const items: T[] = [];
  for await (const item of stream) items.push(item);
  return items;
}

/** A promise that the test resolves. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
