import type { Diagnostics } from "@terramox/attribute";
import type { TaskOptions, TaskResult } from "@terramox/pve-client";
import type { VmConfig } from "@terramox/pve-client/config";
import type { Ownership } from "@terramox/vm-subblocks";
import type { GuestPlan, GuestState } from "../model/attributes.js";
import type { GuestKind, GuestOperation } from "../model/kind.js";
import type { PendingCreate } from "../model/private-state.js";
import type { BootWaiter } from "../power/wait-for.js";
import type { Procedure } from "../run/dry-run.js";
import type { Handlers } from "../run/handler.js";
import type { Change, GuestRules, Request, Situation, Stage } from "../run/situation.js";
import type { CommonStep, Origins, Step } from "../run/step.js";
import { COMMON_HANDLERS } from "./handlers.js";

/** One way for a guest to come to exist. */
export interface Origin {
  /** The generated text that a guest made under `id` can bear in its config. It is the same for every ID that has one. */
  markFor?(id: number): Promise<string | undefined>;
  /** Makes the guest under `id`. Resolves to the task and the node that the guest is then on. */
  make(id: number, mark: string | undefined, options: TaskOptions): Promise<{ task: TaskResult; node: string }>;
  /** What a guest without a mark looks like, to tell it from someone else's after a lost answer. */
  readonly fingerprint: PendingCreate;
  readonly origins: Origins;
  /** The computed attributes that are known before the guest is. */
  readonly known?: object;
}

/** What an update can do to a guest, as far as its configuration and its prior state tell. */
export interface Forecast {
  readonly ownership: Ownership;
  /** The names of the blocks in which the plan asks for something. */
  readonly changed: readonly string[];
  /** Whether a bootable device may leave its slot, or come back to it. */
  readonly changesBootDevices: boolean;
}

interface Hooks<State, Plan> {
  /** Chooses how a new guest is made. It only reads, so the plan calls it too, where `change` may have unknowns. */
  origin(operation: GuestOperation<GuestType>, change: Change<State, Plan>, planned: State): Promise<Origin>;
  /** Checks the plan for a new guest, beyond its dry run. `operation` is undefined while the connection is not known. */
  checkNew?(
    change: Change<State, Plan>,
    operation: GuestOperation | undefined,
    diagnostics: Diagnostics,
  ): Promise<void>;
  /** Refuses the keys of a request that take root. `before` is undefined for a clone whose source is not known. */
  checkRootOnly(change: Change, request: Request, before: VmConfig | undefined, diagnostics: Diagnostics): void;
  /** Refuses, before the first write, what Proxmox would take now and fail on later. */
  preflight?(operation: GuestOperation, planned: State, prior: State | null): Promise<void>;
  /** The planned values of settings that Proxmox changes by itself. */
  planUpdate?(config: Plan, prior: State, forecast: Forecast): Partial<Plan>;
}

/** All that tells one kind of guest from another. `OwnStep` are the steps that only this kind has. */
export interface GuestDefinition<State, Plan, OwnStep extends Step>
  extends GuestKind, GuestRules<Situation<State, Plan>>, BootWaiter, Hooks<State, Plan> {
  /** Every change to such a guest, in the order in which it is made. The plan's dry run and the apply both walk it. */
  readonly stages: readonly Stage<Situation<State, Plan>, CommonStep | OwnStep>[];
  /** One for each own step, and for each common one that this kind takes in another way. */
  readonly handlers: Partial<Handlers<CommonStep>> & Handlers<OwnStep>;
}

/** A definition as the engine sees it. */
export interface GuestType extends GuestKind, GuestRules, BootWaiter, Procedure, Hooks<GuestState, GuestPlan> {}

/**
 * Declares a kind of guest. Its resources, data source, list resource and actions are all made from the result.
 * @example
 * const vm = defineGuest<VmState, VmPlan, VmStep>({ ...vmKind, stages, handlers, buildRequest, origin });
 */
export function defineGuest<State extends GuestState, Plan extends GuestPlan, OwnStep extends Step = never>(
  definition: GuestDefinition<State, Plan, OwnStep>,
): GuestType {
  // The engine hands a kind only its own states, plans and steps.
  return { ...definition, handlers: { ...COMMON_HANDLERS, ...definition.handlers } } as unknown as GuestType;
}
