import type { PlanResult } from "@terramox/framework/testing";
import type { Simulator } from "@terramox/pve-simulator";
import { storedGuest, type Guest } from "./ledger.js";

/** What a plan has told the user will be lost. Data goes by its identity, as it was when the plan was shown. */
export interface Consent {
  readonly guest?: Guest;
  readonly data: readonly string[];
  /** The data that may go even though another guest has it attached. */
  readonly unasked?: readonly string[];
  /** Whether the guest was still being made, so that the plan stands for whatever its create puts into its slots. */
  readonly isUnfinished?: boolean;
  /** Whether a file of this name may be written over, whatever it holds. */
  readonly overwrites?: (volid: string) => boolean;
}

/** What the auditor reads of one resource's plan. */
export interface Shown extends Pick<PlanResult, "prior" | "planned"> {
  readonly action: string;
  readonly warnings: readonly { readonly summary: string; readonly detail?: string }[];
}

/** Holds the cluster as it is now, so that a plan which is heard of only after its apply can still be read. */
export type ConsentReader = (plan: Shown) => Consent;

const VOLUME_ID = /\b[a-z][\w.-]*:[\w./-]*\w/gi;

/** For the resource of `guest`. That is undefined if the resource has none, or if its ID has passed to another. */
export function readerForGuest(sim: Simulator, guest: Guest | undefined): ConsentReader {
  const stored = guest && storedGuest(sim, guest.vmid);
  if (stored === undefined) return () => ({ data: [] });
  const volumes = sim.volumes.all(guest.vmid);
  const own = volumes.map(({ identity }) => identity);
  const known = new Map(volumes.map(({ volid }) => [volid, sim.volumes.get(volid, stored.node)?.identity]));
  const dataIn = (text: string) => (text.match(VOLUME_ID) ?? []).flatMap((volid) => known.get(volid) ?? []);
  const inSlots = Object.entries(stored.disks).flatMap(([key, { data }]) => (key.startsWith("unused") ? [] : data.id));
  const isNotBrought = (identity: string) => !guest.brought.has(identity);

  return (plan) => {
    const warnings = plan.warnings.map(({ summary, detail }) => `${summary}\n${detail}`);
    const warnedOf = (summary: RegExp) =>
      dataIn(warnings.filter((text) => summary.test(text.split("\n")[0])).join("\n"));
    if (plan.action === "update") {
      const isOpen = warnings.some((text) => /^.* may be deleted\n/.test(text));
      return { data: isOpen ? dataIn(stored.file) : warnedOf(/will be deleted$/) };
    }
    if (plan.action !== "delete" && plan.action !== "replace") return { data: [] };

    const held = plan.prior.delete_unreferenced_disks_on_destroy === true ? own : dataIn(stored.file);
    return {
      guest,
      data: [...held.filter(isNotBrought), ...(plan.action === "delete" ? warnedOf(/^Destroying /) : [])],
      unasked: inSlots.filter(isNotBrought),
      isUnfinished: /^(create|clone)$/.test(stored.config.lock),
    };
  };
}

/** For the resource of a file or a disk that has this state. */
export function readerForFile(sim: Simulator, prior: Shown["prior"]): ConsentReader {
  const stored = prior && sim.volumes.get(prior.id as string, prior.node_name as string);
  return ({ action, planned }) => {
    if (action === "no-op") return { data: [] };
    const name = typeof planned?.file_name === "string" ? `/${planned.file_name}` : "";
    const overwrites = (volid: string) =>
      volid.startsWith(`${planned.datastore_id as string}:`) && volid.endsWith(name);
    return { data: stored ? [stored.identity] : [], ...(planned?.overwrite_unmanaged === true && { overwrites }) };
  };
}
