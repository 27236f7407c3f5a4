import type { ProviderServer } from "@terramox/protocol";

/** The answers to two RPCs, as JSON. */
export type RecordedSchemas = Readonly<Record<"getProviderSchema" | "getResourceIdentitySchemas", string>>;

/** The bundler defines this for a package that declares `staticSchemas`. */
declare const TERRAMOX_RECORDED_SCHEMAS: RecordedSchemas | undefined;

/** Answers from the schemas that were recorded in the bundle, if any, so that the launch for them loads no resource. */
export function withRecordedSchemas(server: ProviderServer): ProviderServer {
  if (typeof TERRAMOX_RECORDED_SCHEMAS === "undefined") return server;
  const recorded = TERRAMOX_RECORDED_SCHEMAS;
  // A proxy, because a spread would lose the methods of a class.
  return new Proxy<ProviderServer>(
    {},
    {
      get: (_, rpc: keyof ProviderServer) =>
        rpc === "getProviderSchema" || rpc === "getResourceIdentitySchemas"
          ? async () => JSON.parse(recorded[rpc]) as unknown
          : server[rpc]?.bind(server),
    },
  );
}
