import type { ProviderServer, Schema } from "@terramox/protocol";
import {
  decodeValue,
  encodeValue,
  type Diagnostic,
  type EncodedValue,
  type Value,
  type ValueRecord,
} from "@terramox/protocol/values";
import type { Awaitable } from "../definition/context.js";
import { loadSchemas, type Schemas } from "../schema/load.js";
import { Codec } from "./codec.js";
import { clientCapabilities, Command } from "./command.js";
import type { Phase, TestConfig } from "./config.js";
import { RuleViolation } from "./errors.js";
import { ResourceDriver } from "./resource-driver.js";

/** Options of `createDriver`. */
export interface DriverOptions {
  /** The provider block. */
  readonly config?: TestConfig;
}

/** An ephemeral resource that is open. */
export interface Lease {
  readonly result: ValueRecord | null;
  readonly renewAt: Date | undefined;
  /** Gives the time of the next renewal. */
  renew(): Promise<Date | undefined>;
  close(): Promise<void>;
}

/** One result of a query. */
export interface Found {
  readonly displayName: string;
  readonly identity: ValueRecord | null;
  readonly state: ValueRecord | null;
}

type Source = ProviderServer | (() => Awaitable<ProviderServer>);
type Kind =
  "resourceSchemas" | "dataSourceSchemas" | "ephemeralResourceSchemas" | "listResourceSchemas" | "actionSchemas";

/**
 * Plays Terraform against any `ProviderServer`, in this process. Given a function, it takes a new server for each phase
 * of each command, as Terraform starts a new process. Error diagnostics throw a `DiagnosticsError`, and a breach of
 * Terraform's rules throws a `RuleViolation`.
 */
export async function createDriver(server: Source, options: DriverOptions = {}): Promise<Driver> {
  return new Driver(
    server,
    options.config ?? {},
    await loadSchemas(typeof server === "function" ? await server() : server),
  );
}

/** Terraform's side of one provider configuration. */
export class Driver {
  private readonly codecs = new Map<Schema, Codec>();
  private readonly provider: Codec;
  private current: { readonly server: ProviderServer; readonly config: string } | undefined;

  constructor(
    private readonly source: Source,
    private readonly config: TestConfig,
    private readonly schemas: Schemas,
  ) {
    this.provider = new Codec("the provider", schemas.provider ?? { block: {} });
  }

  /** A new resource address, with nothing in the state yet. */
  resource(typeName: string): ResourceDriver {
    const host = {
      capabilities: this.schemas.serverCapabilities ?? {},
      start: (phase: Phase, previous?: Command) => this.start(phase, previous),
      startUnconfigured: async () => new Command(await this.launch()),
    };
    return new ResourceDriver(host, this.codec("resourceSchemas", typeName), this.identityCodec(typeName));
  }

  /** Sends StopProvider, as Ctrl-C does. Calls in flight go on, and the next command configures the provider again. */
  async stop(): Promise<void> {
    if (this.current === undefined) return;
    const { server } = this.current;
    this.current = { server, config: "" };
    await new Command(server).call("stopProvider", {});
  }

  async readDataSource(typeName: string, config: TestConfig = {}): Promise<ValueRecord> {
    const [command, codec, encoded] = await this.prepare("dataSourceSchemas", typeName, config);
    await command.call("validateDataResourceConfig", { typeName, config: encoded });
    const { state } = await command.call("readDataSource", { typeName, config: encoded, clientCapabilities });
    return codec.decodeState(state, "read") ?? codec.violation("read", "The result is null.");
  }

  async open(typeName: string, config: TestConfig = {}): Promise<Lease> {
    const [command, codec, encoded] = await this.prepare("ephemeralResourceSchemas", typeName, config);
    await command.call("validateEphemeralResourceConfig", { typeName, config: encoded });
    const opened = await command.call("openEphemeralResource", { typeName, config: encoded, clientCapabilities });
    let latest = opened.private;
    return {
      result: codec.decode(opened.result),
      renewAt: opened.renewAt,
      async renew() {
        const renewed = await command.call("renewEphemeralResource", { typeName, private: latest });
        latest = renewed.private;
        return renewed.renewAt;
      },
      async close() {
        // As Terraform does. OpenTofu sends the latest.
        await command.call("closeEphemeralResource", { typeName, private: opened.private });
      },
    };
  }

  /** As `terraform query`. */
  async list(
    typeName: string,
    config: TestConfig = {},
    options: { readonly includeState?: boolean; readonly limit?: number } = {},
  ): Promise<Found[]> {
    const { includeState = false, limit = 100 } = options;
    const [command, codec, encoded] = await this.prepare("listResourceSchemas", typeName, config);
    await command.call("validateListResourceConfig", { typeName, config: encoded });
    const request = { typeName, config: encoded, includeResourceObject: includeState, limit };
    const [resource, identities] = [this.codec("resourceSchemas", typeName), this.identityCodec(typeName)];
    const found: Found[] = [];
    for await (const event of command.server.listResource?.(request, new AbortController().signal) ?? []) {
      const { identity, displayName = "", resourceObject, diagnostics = [] } = command.check(event);
      if (identity === undefined && diagnostics.length > 0) continue;
      if (identity === undefined || identities === undefined)
        return codec.violation("list", "A result has no identity.");
      found.push({
        displayName,
        identity: identities.decodeState(identity, "identity"),
        state: resource.decodeState(resourceObject, "list"),
      });
      if (found.length >= limit) break;
    }
    return found;
  }

  /** Plans an action and invokes it. */
  async invoke(
    actionType: string,
    config: TestConfig = {},
  ): Promise<{ readonly progress: string[]; readonly warnings: Diagnostic[] }> {
    const [command, codec, encoded] = await this.prepare("actionSchemas", actionType, config);
    const request = { actionType, config: encoded };
    await command.call("validateActionConfig", request);
    await command.call("planAction", request);
    const progress: string[] = [];
    for await (const event of command.server.invokeAction?.(request, new AbortController().signal) ?? []) {
      command.check(event);
      if (event.type === "completed") return { progress, warnings: command.warnings };
      progress.push(event.message);
    }
    return codec.violation("invocation", "It ended without a completed event.");
  }

  /** Calls a function on a server that need not be configured. */
  async call(name: string, ...values: readonly Value[]): Promise<Value> {
    const schema = this.schemas.functions?.[name];
    if (schema === undefined) throw new Error(`The provider has no function ${name}.`);
    const command = new Command(await this.launch());
    const typeAt = (index: number) => (schema.parameters[index] ?? schema.variadicParameter)?.type ?? "dynamic";
    const { result, error } = await command.call("callFunction", {
      name,
      arguments: values.map((value, index) => encodeValue(typeAt(index), value)),
    });
    if (error !== undefined) {
      const path = error.functionArgument === undefined ? [] : [error.functionArgument];
      command.check({ diagnostics: [{ severity: "error", summary: error.text, path }] });
    }
    if (result === undefined) throw new RuleViolation(`The function ${name} gave neither a result nor an error.`);
    return decodeValue(schema.return.type, result);
  }

  private async launch(): Promise<ProviderServer> {
    if (typeof this.source !== "function") return this.source;
    const server = await this.source();
    if (this.schemas.serverCapabilities?.getProviderSchemaOptional !== true)
      await new Command(server).call("getProviderSchema", {});
    return server;
  }

  private async start(phase: Phase, previous?: Command): Promise<Command> {
    const server = await this.launch();
    const command = previous?.continueOn(server) ?? new Command(server);
    const config = this.provider.encode(this.provider.config(this.config, phase));
    const fingerprint = Buffer.from(config.msgpack ?? []).toString("latin1");
    if (this.current?.server !== server || this.current.config !== fingerprint) {
      await command.call("validateProviderConfig", { config });
      await command.call("configureProvider", { config, clientCapabilities, terraformVersion: "1.14.0" });
      this.current = { server, config: fingerprint };
    }
    return command;
  }

  private async prepare(kind: Kind, typeName: string, config: TestConfig): Promise<[Command, Codec, EncodedValue]> {
    const codec = this.codec(kind, typeName);
    return [await this.start("plan"), codec, codec.encode(codec.config(config, "apply"))];
  }

  private codec(kind: Kind, typeName: string): Codec {
    const schema = this.schemas[kind]?.[typeName];
    if (schema === undefined) throw new Error(`The provider has no ${typeName} among its ${kind}.`);
    const codec = this.codecs.get(schema) ?? new Codec(typeName, schema);
    this.codecs.set(schema, codec);
    return codec;
  }

  private identityCodec(typeName: string): Codec | undefined {
    const schema = this.schemas.identitySchemas?.[typeName];
    return schema && new Codec(typeName, schema);
  }
}
