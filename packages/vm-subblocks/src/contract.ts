import {
  createDiagnostics,
  type Attribute,
  type Computed,
  type Diagnostics,
  type Path,
  type WithUnknowns,
} from "@terramox/attribute";
import type { ConfigBody, VmConfig } from "@terramox/pve-client/config";

/**
 * `full`: the configuration describes the whole VM, and what it lacks is removed.
 * `opt-in`: what the configuration lacks is neither read nor touched.
 */
export type Ownership = "full" | "opt-in";

/** What a block knows of the VM around it. */
export interface BlockContext {
  readonly ownership: Ownership;
  /** Undefined until the VM has an ID. */
  readonly vmId: number | undefined;
  /** The VM as a message names it: "VM 104". */
  readonly subject: string;
  /** The VM's config with pending changes applied. Empty before a create; undefined if it cannot be known yet. */
  readonly live: VmConfig | undefined;
  /** Whether `live` already holds the planned body, so that only follow-up steps are left. */
  readonly isWritten: boolean;
  /** Whether the change renames every volume, as a migration or a template conversion can. */
  readonly renamesVolumes: boolean;
  /** The drive slots that the configuration names, in any block. */
  readonly claimedSlots: ReadonlySet<string>;
  /** Where the block stands in its resource. */
  readonly path: Path;
  /** Takes paths from the resource's root. */
  readonly diagnostics: Diagnostics;
  /** Filled while a body is built: the attribute behind each key, for errors that name only the key. */
  readonly origins: Map<string, Path>;
}

/** A context for a VM in full ownership that does not exist yet, but for what `overrides` says. */
export function createContext(overrides: Partial<BlockContext> = {}): BlockContext {
  return {
    ownership: "full",
    vmId: undefined,
    subject: overrides.vmId === undefined ? "the new VM" : `VM ${overrides.vmId}`,
    live: {},
    isWritten: false,
    renamesVolumes: false,
    claimedSlots: new Set(),
    path: [],
    diagnostics: createDiagnostics(),
    origins: new Map(),
    ...overrides,
  };
}

/** Work on a volume that no config write can do. */
export type VolumeStep = { readonly slot: string; readonly path: Path } & (
  | { readonly kind: "resize"; readonly bytes: number }
  | { readonly kind: "move"; readonly storage: string; readonly format: string | undefined }
);

/** One piece of a VM. `Value` is what its parent holds, null when the block is absent. No member does I/O. */
export interface SubBlock<Value> {
  resourceSchema(): Attribute<Value | null>;
  /** The same shape, all computed. */
  dataSourceSchema(): Computed<Attribute<Value | null>>;
  nullValue(): null;
  /** The only place where Proxmox's data becomes state. Keeps the spelling of `prior` where the meaning is the same. */
  newValue(config: VmConfig, prior: Value | null, context: BlockContext): Value | null;
  /** The planned value. It depends on the configuration and the prior state alone; `prior` is undefined on create. */
  plan(
    config: WithUnknowns<Value | null>,
    prior: Value | null | undefined,
    context: BlockContext,
  ): WithUnknowns<Value | null>;
  fillCreateBody(plan: WithUnknowns<Value | null>, body: ConfigBody, context: BlockContext): void;
  /** Adds the keys that the plan changes and that `context.live` does not hold already, deletions included. */
  fillUpdateBody(plan: WithUnknowns<Value | null>, state: Value | null, body: ConfigBody, context: BlockContext): void;
  /** The resizes and moves that the volumes in `context.live` still need. */
  followUps(plan: WithUnknowns<Value | null>, state: Value | null, context: BlockContext): VolumeStep[];
  /** The drive slots that a value takes, each with the path below the block that names it. */
  claims(value: WithUnknowns<Value | null>): (readonly [slot: string, path: Path])[];
}

/** The value type of a block. */
export type BlockValue<Block> = Block extends SubBlock<infer Value> ? Value | null : never;
