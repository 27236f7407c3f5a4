import type { Diagnostics, Path } from "@terramox/attribute";
import type { ConfigBody } from "@terramox/pve-client/config";
import type { Ownership, VolumeStep } from "@terramox/vm-subblocks";
import type { LiveVm } from "../model/live.js";
import type { Arrears, Debt } from "../model/private.js";
import type { VmPlan, VmState } from "../model/schema.js";

/** What is asked of a VM. */
export interface Change {
  /** As `toWanted` gives it: in an apply, nothing is unknown. */
  readonly plan: VmPlan;
  /** Null for a VM that this apply has made. */
  readonly state: VmState | null;
  readonly ownership: Ownership;
  /** The VM as a message names it. */
  readonly subject: string;
}

/** What earlier steps did that the VM's config does not show. */
export interface Progress {
  /** The keys that were deleted ahead of the main request. */
  readonly removed: Set<string>;
  /** The slots that we have put a volume into, or may have. */
  readonly filled: Set<string>;
  readonly debts: Set<Debt>;
  /** The volumes of removed disks that are still to be freed. */
  readonly doomed: Set<string>;
  /** The CD-ROMs that were not in the boot order when their medium was changed. */
  readonly unbootable: Set<string>;
  /** Pending drive lines that were taken back to make way for a resize or a move. */
  readonly parked: Map<string, string>;
  /** Where the cloud-init drive was that had to leave its slot. */
  cloudInitStorage?: string | undefined;
  /** Set once protection has been asked for, which is the last step. */
  mayBeProtected?: true;
  isWritten: boolean;
  sentPassword: boolean;
  disturbedBoot: boolean;
  liftedProtection: boolean;
  changedPool: boolean;
  started: boolean;
}

export function createProgress({ debts = [], doomed = [] }: Partial<Arrears> = {}): Progress {
  const flags = { isWritten: false, sentPassword: false, disturbedBoot: false, liftedProtection: false };
  return {
    removed: new Set(),
    filled: new Set(),
    debts: new Set(debts),
    doomed: new Set(doomed),
    unbootable: new Set(),
    parked: new Map(),
    ...flags,
    changedPool: false,
    started: false,
  };
}

/** All that a decision rests on. */
export interface Situation extends Change {
  readonly vm: LiveVm;
  readonly progress: Readonly<Progress>;
  readonly diagnostics: Diagnostics;
}

export interface WriteStep {
  readonly kind: "write";
  /** Tells the writes of one phase apart. */
  readonly purpose: "unprotect" | "revive" | "free" | "remove" | "configure" | "unpark" | "boot" | "protect";
  readonly body: ConfigBody;
  readonly origins: ReadonlyMap<string, Path>;
  /** By key, the volumes that the write frees, or detaches so that they can be. */
  readonly dooms: ReadonlyMap<string, string>;
}

/** One request, or one task with the wait for it. */
export type Step =
  | WriteStep
  | VolumeStep
  | { readonly kind: "park"; readonly slot: string }
  | {
      readonly kind: "migrate";
      readonly node: string;
      /** Maps of storages to those on the target. The second is for a target that lacks a storage of the first. */
      readonly routes: readonly [ReadonlyMap<string, string>, ReadonlyMap<string, string>?];
    }
  | { readonly kind: "shut-down"; readonly forRestart: boolean }
  | { readonly kind: "pool"; readonly from: string | null; readonly to: string }
  | { readonly kind: "start" | "regenerate-cloud-init" | "convert-to-template" };

/** The steps that one stage of a change still needs. Pure: a mistake is reported to the situation's diagnostics. */
export type Phase = (situation: Situation) => Step[];

/** A phase carries out no two steps with the same ID, so it ends even if Proxmox stores something else than was sent. */
export function idOf(step: Step): string {
  if (step.kind === "write" && step.purpose === "free") return `free ${[...step.dooms.values()].join()}`;
  return `${step.kind} ${"slot" in step ? step.slot : step.kind === "write" ? step.purpose : ""}`;
}

/** Whether Proxmox takes a digest with the step, and so refuses it if the config has changed since it was read. */
export function isGuarded({ kind }: Step): boolean {
  return kind === "write" || kind === "park" || kind === "resize" || kind === "move";
}

export function write(
  purpose: WriteStep["purpose"],
  body: ConfigBody,
  origins: WriteStep["origins"] = new Map(),
  dooms: WriteStep["dooms"] = new Map(),
): Step[] {
  return body.isEmpty ? [] : [{ kind: "write", purpose, body, origins, dooms }];
}
