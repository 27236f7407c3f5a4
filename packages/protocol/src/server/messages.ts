import type { AttributePath, Diagnostic, EncodedValue } from "../values/index.js";
import type { FunctionSchema, IdentitySchema, Schema } from "./schema.js";

// As on the wire, an absent field means the same as an empty, false or zero one, and an absent value is null.

/** What a provider promises Terraform. */
export interface ServerCapabilities {
  /** `planResourceChange` is also called for a destroy, with a null proposed state. */
  readonly planDestroy?: boolean;
  /** Every RPC works in a process that never got `getProviderSchema`. */
  readonly getProviderSchemaOptional?: boolean;
  readonly moveResourceState?: boolean;
  /** `generateResourceConfig` works for every resource. */
  readonly generateResourceConfig?: boolean;
}

/** What Terraform allows in the response to this one request. */
export interface ClientCapabilities {
  readonly deferralAllowed?: boolean;
  readonly writeOnlyAttributesAllowed?: boolean;
  readonly storePlannedPrivate?: boolean;
  readonly computedBlocksAllowed?: boolean;
}

/** Why a change is put off. Allowed only in answer to a request with `deferralAllowed`. */
export interface Deferred {
  readonly reason: "unknown" | "resourceConfigUnknown" | "providerConfigUnknown" | "absentPrereq";
}

/** State as it was stored, under a schema that may be gone. Read `json` with `decodeJson` or `parseJson`. */
export interface RawState {
  readonly json?: Uint8Array;
  /** The format of Terraform 0.11. */
  readonly flatmap?: Readonly<Record<string, string>>;
}

export type Empty = Readonly<Record<never, never>>;

export interface Diagnosed {
  readonly diagnostics?: readonly Diagnostic[];
}

interface Deferrable extends Diagnosed {
  readonly deferred?: Deferred;
}

interface Named {
  readonly typeName: string;
}

interface Configured {
  readonly config?: EncodedValue;
}

interface Capable {
  readonly clientCapabilities?: ClientCapabilities;
}

interface WithMeta {
  readonly providerMeta?: EncodedValue;
}

interface WithPrivate {
  readonly private?: Uint8Array;
}

interface ActionRequest extends Configured {
  readonly actionType: string;
}

interface StoredState extends Named {
  readonly stateId: string;
}

interface StateChunk {
  readonly bytes: Uint8Array;
  readonly totalLength: number;
  readonly range?: { readonly start: number; readonly end: number };
}

interface Resulting extends Diagnosed, WithPrivate {
  readonly newState?: EncodedValue;
  readonly newIdentity?: EncodedValue;
}

interface Lease extends Diagnosed, WithPrivate {
  readonly renewAt?: Date;
}

type ByName<T> = Readonly<Record<string, T>>;

/** The request and response of every RPC. For a stream, they give one element. */
export interface Messages {
  getMetadata: {
    request: Empty;
    response: Diagnosed & {
      readonly serverCapabilities?: ServerCapabilities;
      readonly resources?: readonly string[];
      readonly dataSources?: readonly string[];
      readonly ephemeralResources?: readonly string[];
      readonly listResources?: readonly string[];
      readonly actions?: readonly string[];
      readonly functions?: readonly string[];
      readonly stateStores?: readonly string[];
    };
  };
  getProviderSchema: {
    request: Empty;
    response: Diagnosed & {
      readonly serverCapabilities?: ServerCapabilities;
      /** Terraform requires one, so `serve` sends an empty schema for none. */
      readonly provider?: Schema;
      readonly providerMeta?: Schema;
      readonly resourceSchemas?: ByName<Schema>;
      readonly dataSourceSchemas?: ByName<Schema>;
      readonly ephemeralResourceSchemas?: ByName<Schema>;
      readonly listResourceSchemas?: ByName<Schema>;
      readonly actionSchemas?: ByName<Schema>;
      readonly functions?: ByName<FunctionSchema>;
      readonly stateStoreSchemas?: ByName<Schema>;
    };
  };
  getResourceIdentitySchemas: {
    request: Empty;
    response: Diagnosed & { readonly identitySchemas?: ByName<IdentitySchema> };
  };
  getFunctions: { request: Empty; response: Diagnosed & { readonly functions?: ByName<FunctionSchema> } };

  validateProviderConfig: { request: Configured; response: Diagnosed };
  configureProvider: { request: Configured & Capable & { readonly terraformVersion?: string }; response: Diagnosed };
  stopProvider: { request: Empty; response: { readonly error?: string } };

  validateResourceConfig: { request: Named & Configured & Capable; response: Diagnosed };
  upgradeResourceState: {
    request: Named & { readonly version: number; readonly rawState?: RawState };
    response: Diagnosed & { readonly upgradedState?: EncodedValue };
  };
  upgradeResourceIdentity: {
    request: Named & { readonly version: number; readonly rawIdentity?: RawState };
    response: Diagnosed & { readonly upgradedIdentity?: EncodedValue };
  };
  readResource: {
    request: Named &
      Capable &
      WithMeta &
      WithPrivate & {
        readonly currentState?: EncodedValue;
        readonly currentIdentity?: EncodedValue;
      };
    response: Resulting & Deferrable;
  };
  planResourceChange: {
    request: Named &
      Configured &
      Capable &
      WithMeta & {
        readonly priorState?: EncodedValue;
        readonly proposedNewState?: EncodedValue;
        readonly priorPrivate?: Uint8Array;
        readonly priorIdentity?: EncodedValue;
        /** During apply, what the first plan returned. Only with `storePlannedPrivate`. */
        readonly plannedPrivate?: Uint8Array;
      };
    response: Deferrable & {
      readonly plannedState?: EncodedValue;
      readonly requiresReplace?: readonly AttributePath[];
      readonly plannedPrivate?: Uint8Array;
      readonly plannedIdentity?: EncodedValue;
      /** Only for forwarding the answer of a provider built on the old Go SDK. */
      readonly legacyTypeSystem?: boolean;
    };
  };
  applyResourceChange: {
    request: Named &
      Configured &
      WithMeta & {
        readonly priorState?: EncodedValue;
        readonly plannedState?: EncodedValue;
        readonly plannedPrivate?: Uint8Array;
        readonly plannedIdentity?: EncodedValue;
      };
    response: Resulting & { readonly legacyTypeSystem?: boolean };
  };
  importResourceState: {
    request: Named & Capable & { readonly id: string; readonly identity?: EncodedValue };
    response: Deferrable & {
      readonly importedResources?: readonly (Named &
        WithPrivate & {
          readonly state?: EncodedValue;
          readonly identity?: EncodedValue;
        })[];
    };
  };
  moveResourceState: {
    request: {
      readonly sourceProviderAddress: string;
      readonly sourceTypeName: string;
      readonly sourceSchemaVersion: number;
      readonly sourceState?: RawState;
      readonly sourcePrivate?: Uint8Array;
      readonly sourceIdentity?: RawState;
      readonly sourceIdentitySchemaVersion?: number;
      readonly targetTypeName: string;
    };
    response: Diagnosed & {
      readonly targetState?: EncodedValue;
      readonly targetPrivate?: Uint8Array;
      readonly targetIdentity?: EncodedValue;
    };
  };
  generateResourceConfig: { request: Named & { readonly state?: EncodedValue }; response: Diagnosed & Configured };

  validateDataResourceConfig: { request: Named & Configured; response: Diagnosed };
  readDataSource: {
    request: Named & Configured & Capable & WithMeta;
    response: Deferrable & { readonly state?: EncodedValue };
  };

  validateEphemeralResourceConfig: { request: Named & Configured; response: Diagnosed };
  openEphemeralResource: {
    request: Named & Configured & Capable;
    response: Lease & Deferrable & { readonly result?: EncodedValue };
  };
  renewEphemeralResource: { request: Named & WithPrivate; response: Lease };
  closeEphemeralResource: { request: Named & WithPrivate; response: Diagnosed };

  validateListResourceConfig: {
    request: Named & Configured & { readonly includeResourceObject?: EncodedValue; readonly limit?: EncodedValue };
    response: Diagnosed;
  };
  listResource: {
    request: Named & Configured & { readonly includeResourceObject: boolean; readonly limit: number };
    response: Diagnosed & {
      readonly identity?: EncodedValue;
      readonly displayName?: string;
      readonly resourceObject?: EncodedValue;
    };
  };

  validateActionConfig: { request: ActionRequest; response: Diagnosed };
  planAction: { request: ActionRequest & Capable; response: Deferrable };
  invokeAction: {
    request: ActionRequest & Capable;
    response: { readonly type: "progress"; readonly message: string } | ({ readonly type: "completed" } & Diagnosed);
  };

  callFunction: {
    request: { readonly name: string; readonly arguments: readonly EncodedValue[] };
    response: {
      readonly result?: EncodedValue;
      readonly error?: { readonly text: string; readonly functionArgument?: number };
    };
  };

  validateStateStoreConfig: { request: Named & Configured; response: Diagnosed };
  configureStateStore: {
    request: Named & Configured & { readonly capabilities?: { readonly chunkSize: number } };
    response: Diagnosed & { readonly capabilities?: { readonly chunkSize: number } };
  };
  readStateBytes: { request: StoredState; response: Diagnosed & Partial<StateChunk> };
  writeStateBytes: {
    /** Only the first chunk has `meta`. */
    request: StateChunk & { readonly meta?: StoredState };
    response: Diagnosed;
  };
  lockState: {
    request: StoredState & { readonly operation: string };
    response: Diagnosed & { readonly lockId?: string };
  };
  unlockState: { request: StoredState & { readonly lockId: string }; response: Diagnosed };
  getStates: { request: Named; response: Diagnosed & { readonly stateIds?: readonly string[] } };
  deleteState: { request: StoredState; response: Diagnosed };
}
