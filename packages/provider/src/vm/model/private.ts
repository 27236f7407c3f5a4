import { types } from "@terramox/attribute";
import type { PrivateState } from "@terramox/framework";
import { parseProperties } from "@terramox/pve-client/config";
import type { Detached } from "./detached.js";
import { spareVolumes, type LiveVm, type Reading } from "./live.js";

/** What tells one VM from another that had the same ID. Proxmox renews both on create and on clone. */
export type Marks = { readonly uuid?: string; readonly vmgenid?: string };

/** What a failed apply still owes the VM, though its config no longer shows it. */
export type Debt = (typeof DEBTS)[number];
const DEBTS = ["start", "restart", "regenerate-cloud-init"] as const;

/** How to recognise a VM whose making was not seen to end: the `task` that makes it, its `devices`, and config keys with their text. */
export type Birth = Readonly<Record<string, string>>;

/** The private state of both VM resources. It is stored in the clear, and holds nothing secret. */
export const privateSchema = {
  smbios_uuid: types.string,
  vmgenid: types.string,
  birth: types.map(types.string),
  debts: types.list(types.string),
  doomed: types.list(types.string),
  detached: types.map(types.string),
  node_name: types.string,
  has_password_wo: types.bool,
};

export type VmPrivateState = PrivateState<typeof privateSchema>;

/** What earlier applies left to do. */
export interface Arrears {
  readonly debts: readonly Debt[];
  /** The volumes of removed disks that could not be freed yet, mostly because the running guest still had them. */
  readonly doomed: readonly string[];
}

export interface VmPrivate extends Arrears {
  readonly marks: Marks;
  readonly birth: Birth | undefined;
  readonly detached: Detached;
  /** `node_name` as it was last applied. */
  readonly node: string | undefined;
  /** Whether the VM's password came from `password_wo`. Undefined for the password that an imported VM brought. */
  readonly hasWriteOnlyPassword: boolean | undefined;
}

export function loadPrivate(stored: VmPrivateState): VmPrivate {
  return {
    marks: { uuid: stored.get("smbios_uuid"), vmgenid: stored.get("vmgenid") },
    birth: stored.get("birth"),
    detached: stored.get("detached") ?? {},
    debts: DEBTS.filter((debt) => stored.get("debts")?.includes(debt)),
    doomed: stored.get("doomed") ?? [],
    node: stored.get("node_name"),
    hasWriteOnlyPassword: stored.get("has_password_wo"),
  };
}

/** The debts that a refresh finds still to be owed. Until a restart has happened, its shutdown may be under way. */
export function openDebts(vm: LiveVm, debts: readonly Debt[]): Debt[] {
  const restart = debts.includes("restart") && vm.isRunning && vm.changes.length > 0;
  const isOpen = { start: !vm.isRunning || restart, restart, "regenerate-cloud-init": vm.isRunning };
  return debts.filter((debt) => isOpen[debt]);
}

/** Records a VM that was seen, and what it may still be owed. */
export function storePrivate(stored: VmPrivateState, vm: Reading, debts: Iterable<Debt>): void {
  const { uuid, vmgenid } = marksOf(vm);
  const open = [...debts];
  stored.set("smbios_uuid", uuid);
  stored.set("vmgenid", vmgenid);
  stored.set("birth", undefined);
  stored.set("debts", open.length > 0 ? open : undefined);
  if (vm.config.cipassword === undefined) stored.set("has_password_wo", false);
}

/** Forgets a volume that is gone or back in a slot, since its name may be given out again. */
export function storeDoomed(stored: VmPrivateState, vm: Reading, doomed: Iterable<string>): void {
  const left = [...doomed].filter((volume) => spareVolumes(vm).includes(volume));
  stored.set("doomed", left.length > 0 ? left : undefined);
}

function marksIn(config: Reading["config"]): Marks {
  const uuid = parseProperties("smbios1", config.smbios1).get("uuid")?.toLowerCase();
  const vmgenid = config.vmgenid?.includes("-") ? config.vmgenid.toLowerCase() : undefined;
  return { uuid, vmgenid };
}

export function marksOf(vm: Reading): Marks {
  return marksIn(vm.config);
}

/** One mark is enough: a rollback renews `vmgenid`, and users may set the UUID. */
export function bearsMarks(vm: Reading, marks: Marks | undefined): boolean {
  if (marks?.uuid === undefined && marks?.vmgenid === undefined) return true;
  return [marksIn(vm.config), marksIn(vm.current)].some(
    ({ uuid, vmgenid }) =>
      (uuid !== undefined && uuid === marks.uuid) || (vmgenid !== undefined && vmgenid === marks.vmgenid),
  );
}
