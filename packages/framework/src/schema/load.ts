import { toRpcError, type ProviderServer, type RpcResponse } from "@terramox/protocol";

export type Schemas = RpcResponse<"getProviderSchema"> & RpcResponse<"getResourceIdentitySchemas">;

/** Asks any server for all of its schemas, as Terraform does. Throws if it reports an error. */
export async function loadSchemas(server: ProviderServer): Promise<Schemas> {
  const { signal } = new AbortController();
  const schemas = await server.getProviderSchema?.({}, signal);
  if (schemas === undefined) throw new Error("The server does not implement getProviderSchema.");
  const identities = await server.getResourceIdentitySchemas?.({}, signal).catch((error: unknown) => {
    if (toRpcError(error).code !== "unimplemented") throw error;
    return undefined;
  });
  const diagnostics = [...(schemas.diagnostics ?? []), ...(identities?.diagnostics ?? [])];
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (error !== undefined) throw new Error(`${error.summary}: ${error.detail ?? ""}`);
  return { ...identities, ...schemas };
}
