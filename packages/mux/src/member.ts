import { RpcError, type ProviderServer } from "@terramox/protocol";
import { hasErrors } from "@terramox/protocol/values";
import { collect, memberFailed } from "./diagnostics.js";
import { toMetadata, type Metadata, type Schemas } from "./kinds.js";

/** One of the servers behind a mux. */
export interface MuxMember {
  /** What diagnostics call it. */
  readonly name: string;
  /** A function is called when the first request needs it, and again by a later request only if it failed. */
  readonly server: ProviderServer | Promise<ProviderServer> | (() => ProviderServer | Promise<ProviderServer>);
  /**
   * `false` lets a member whose provider block is empty join members that have settings: its schema is not compared
   * with theirs, and it is configured with an empty block.
   */
  readonly takesConfig?: boolean;
}

/** A member, and what has been learned about it. */
export class Member {
  readonly name: string;
  readonly takesConfig: boolean;
  private readonly create: () => ProviderServer | Promise<ProviderServer>;
  private starting: Promise<ProviderServer> | undefined;
  private metadata: Metadata | undefined;

  constructor({ name, server, takesConfig = true }: MuxMember) {
    this.name = name;
    this.takesConfig = takesConfig;
    this.create = typeof server === "function" ? server : () => server;
    // A promise that rejects before the first request must not end the process. That request reports it.
    if (typeof server !== "function") this.server().catch(() => {});
  }

  server(): Promise<ProviderServer> {
    return (this.starting ??= this.start().catch((error: unknown) => {
      this.starting = undefined;
      throw error;
    }));
  }

  private async start(): Promise<ProviderServer> {
    const server: unknown = await this.create();
    if (typeof server === "object" && server !== null) return server;
    throw new TypeError(
      `Its server must be an object with methods, but is ${server === null ? "null" : typeof server}.`,
    );
  }

  /** The server, unless that would mean starting it. */
  async runningServer(): Promise<ProviderServer | undefined> {
    return this.starting?.catch(() => undefined);
  }

  /** Asks for the schemas, every time. A failure comes back as diagnostics. */
  async schemas(signal: AbortSignal): Promise<Schemas> {
    return this.ask("to give its schema", async (server) => {
      if (!server.getProviderSchema) throw new RpcError("unimplemented", "It has no getProviderSchema method.");
      const schemas = await server.getProviderSchema({}, signal);
      if (!hasErrors(schemas.diagnostics)) this.metadata = toMetadata(schemas);
      return schemas;
    });
  }

  /** Its names and capabilities, by the cheapest way that leaves it ready for any RPC. Only success is remembered. */
  async describe(signal: AbortSignal): Promise<Metadata> {
    return (
      this.metadata ??
      this.ask("to give its names", async (server) => {
        const metadata = await tryMetadata(server, signal);
        if (metadata?.serverCapabilities?.getProviderSchemaOptional) return (this.metadata = metadata);
        // Either it has not told us its names, or it relies on being asked for its schema first.
        const described = toMetadata(await this.schemas(signal));
        return { ...described, diagnostics: collect([metadata ?? {}, described]) };
      })
    );
  }

  /** Runs a call to the member, and turns what it throws into a diagnostic with the member's name. */
  async ask<T>(
    doing: string,
    call: (server: ProviderServer) => Promise<T>,
  ): Promise<T | Pick<Metadata, "diagnostics">> {
    let server;
    try {
      server = await this.server();
      return await call(server);
    } catch (error) {
      return { diagnostics: [memberFailed(this.name, server ? doing : "to start", error)] };
    }
  }
}

/** Whatever goes wrong here is not shown: the schema has the same names. */
async function tryMetadata(server: ProviderServer, signal: AbortSignal): Promise<Metadata | undefined> {
  try {
    const metadata = await server.getMetadata?.({}, signal);
    return hasErrors(metadata?.diagnostics) ? undefined : metadata;
  } catch {
    return undefined;
  }
}
