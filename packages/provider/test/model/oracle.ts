import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { isUnknown } from "@terramox/attribute";
import type { PlanResult } from "@terramox/framework/testing";
import type { Configuration } from "./configuration.js";
import { ALL_OPTIONS, DISKS, type Value } from "./options.js";
import { DRIVE, keyOf, type Disk, type ServerView } from "./server-view.js";

/** One apply, as the server saw it. */
export interface Outcome {
  readonly config: Configuration;
  readonly isClone: boolean;
  /** Undefined for a new VM. For a new clone, its template. */
  readonly before: ServerView | undefined;
  readonly after: ServerView;
  readonly isNew: boolean;
}

/** The slot in which a storage driver attaches its volume. */
export const DRIVER_SLOT = "scsi20";

/** Proxmox's own bookkeeping, and what is checked on the volumes themselves. */
const UNJUDGED = /^(meta|template|unused\d+|smbios1\.base64|\w+\.(size|media|format|ms-cert))$/;
/** Left as found when the configuration is silent. */
const KEPT = /^(vmgenid|protection|smbios1\.uuid|machine\.type|boot\..*|net\d+\.(model|macaddr))$/;
/** Made anew for each VM. */
const GENERATED = /^(vmgenid|smbios1\.uuid|net\d+\.macaddr)$/;

function toText(leaf: string, value: Value): string | undefined {
  if (typeof value === "boolean") return leaf === "protection" && !value ? undefined : String(Number(value));
  if (leaf === "sshkeys") return encodeURIComponent((value as string[]).map((key) => key.trim()).join("\n"));
  if (Array.isArray(value))
    return leaf === "hotplug" ? value.join() || "0" : value.join(leaf === "nameserver" ? " " : ";") || undefined;
  if (/^smbios1\.(?!uuid)/.test(leaf)) return Buffer.from(String(value)).toString("base64");
  return leaf.endsWith(".serial") ? encodeURIComponent(String(value)) : String(value);
}

/** The form in which two texts of the same meaning are equal. */
function meaning(leaf: string, text: string | undefined): string | undefined {
  if (/^(tags|hotplug|cpu\.flags)$/.test(leaf)) return text?.toLowerCase().split(/[;,]/).sort().join();
  if (/macaddr|uuid/.test(leaf)) return text?.toLowerCase();
  if (leaf === "machine.type") return text?.includes("q35") ? "q35" : "pc";
  return text?.trimEnd();
}

/** Every leaf of the server's config is what the configuration says, or else absent, or else as it was. */
export function checkConfig({ config, isClone, before, after, isNew }: Outcome): void {
  const wanted = new Map(
    ALL_OPTIONS.filter(({ path, leaf }) => leaf !== "" && config.has(path)).map(({ path, leaf }) => [
      leaf,
      toText(leaf, config.get(path)),
    ]),
  );
  const faults: string[] = [];
  for (const leaf of new Set([...wanted.keys(), ...after.leaves.keys(), ...(before?.leaves.keys() ?? [])])) {
    const key = keyOf(leaf);
    const [was, is] = [before?.leaves.get(leaf), after.leaves.get(leaf)];
    const isVolume = leaf.endsWith(".file") && /-disk-|cloudinit/.test(is ?? was ?? "") && key !== DRIVER_SLOT;
    if (UNJUDGED.test(leaf) || (isVolume && !wanted.has(leaf))) continue;

    // A device whose removal is still pending comes back as it was.
    const former =
      before?.pending[key] === null && (/^net/.test(key) || DRIVE.test(key)) ? before.config[key] : undefined;
    if (former !== undefined && is !== undefined && !wanted.has(leaf) && (isClone || KEPT.test(leaf))) {
      if (!former.includes(is)) faults.push(`${leaf} is ${is}, though the guest has ${former}`);
      continue;
    }

    const isGone = config.deletions.includes(key) || (!isClone && /^net/.test(key) && !config.names(key));
    const isRefilled = DRIVE.test(key) && before?.owned.has(key) !== after.owned.has(key);
    const isKept = (isClone || KEPT.test(leaf) || key === DRIVER_SLOT) && !isGone && !isRefilled;
    if (!wanted.has(leaf) && isKept) {
      // Proxmox edits the boot order as devices come and go, and fills in what a new VM or card lacks.
      const isFilledIn = (GENERATED.test(leaf) && (isNew || was === undefined)) || (isNew && leaf === "name");
      if (key === "boot" || isFilledIn || (leaf.endsWith(".model") && was === undefined && is === "virtio")) continue;
    }
    const expected = wanted.has(leaf) ? wanted.get(leaf) : isKept ? was : undefined;
    if (meaning(leaf, is) !== meaning(leaf, expected)) faults.push(`${leaf} is ${is}, not ${expected}`);
  }
  assert.ok(faults.length === 0, `The server differs from the configuration: ${faults.join("; ")}`);
}

function describes(config: Configuration, path: string, { storage, format, gibibytes }: Disk): boolean {
  const has = { datastore_id: storage, format, size: gibibytes, import_from: undefined };
  return (
    path.startsWith("disk") &&
    Object.entries(has).every(([name, value]) => (config.get(`${path}.${name}`) ?? value) === value)
  );
}

/** Each slot has the data that it had, where and as large as the configuration says. */
export function checkVolumes(
  { config, isClone, before, after, isNew }: Outcome,
  attached: ReadonlyMap<string, string>,
): void {
  const places = [...DISKS.map((slot) => [slot, `disk.${slot}`]), ["efidisk0", "efi_disk"], ["tpmstate0", "tpm_state"]];
  for (const [slot, path] of places) {
    const [was, is] = [before?.owned.get(slot), after.owned.get(slot)];
    const isInherited = isClone && was !== undefined && !config.deletions.includes(slot);
    assert.equal(is !== undefined, config.holds(path) || isInherited, `Whether ${slot} has a disk`);
    if (is === undefined) continue;

    const former = attached.has(slot) ? undefined : before?.lingering.get(slot);
    if (former !== undefined && describes(config, path, former))
      assert.equal(is.identity, former.identity, `${slot} came back with other data`);

    const old = attached.has(slot) ? undefined : was;
    if (!isNew && (attached.has(slot) || was)) {
      assert.equal(is.identity, attached.get(slot) ?? was.identity, `${slot} has other data`);
    } else if (is.identity !== former?.identity)
      assert.equal(is.isEmpty, !was && !config.has(`${path}.import_from`), `Whether ${slot} began empty`);
    // A volume that waits for a restart to reach its slot can be neither moved nor grown.
    if (!after.config[slot]?.includes(is.volid)) continue;
    assert.equal(is.storage, config.get(`${path}.datastore_id`) ?? old?.storage ?? is.storage, `Storage of ${slot}`);
    assert.equal(is.format, config.get(`${path}.format`) ?? is.format, `Format of ${slot}`);
    if (DISKS.includes(slot))
      assert.equal(is.gibibytes, config.get(`${path}.size`) ?? old?.gibibytes ?? is.gibibytes, `Size of ${slot}`);
  }

  const drive = after.cloudInit;
  const hasDrive = config.holds("initialization") || (isClone && before?.cloudInit !== undefined);
  assert.equal(drive !== undefined, hasDrive, "Whether there is a cloud-init drive");
  assert.equal(drive?.slot, config.get("initialization.interface") ?? drive?.slot, "The cloud-init drive's slot");
}

/** The VM is where and how the configuration says, and was not restarted unasked. */
export function checkLife({ config, before, after, isNew }: Outcome): void {
  assert.equal(after.node, config.get("node_name"), "The node");
  assert.equal(after.pool ?? "", config.get("pool_id") ?? (isNew ? "" : (before.pool ?? "")), "The pool");
  assert.equal(after.status, config.get("power_state") ?? (isNew ? "running" : before.status), "The power state");
  const staysUp = !isNew && before.status === "running" && after.status === "running" && before.node === after.node;
  if (staysUp && config.get("reboot_after_update") !== true) assert.equal(after.pid, before.pid, "It was restarted");
}

/** The next plan is empty, unless a volume's move or growth was said to wait for a restart that is not allowed. */
export function checkNextPlan({ action, prior, planned }: PlanResult, last: PlanResult, config: Configuration): void {
  if (action === "no-op") return;
  const changed = Object.keys(prior).filter((name) => !isDeepStrictEqual(planned[name], prior[name]));
  const isWaiting = last.warnings.some(({ summary }) => summary.endsWith("is not finished"));
  const isOfVolumes = changed.every(
    (name) => isUnknown(planned[name]) || /^(disk|efi_disk|tpm_state|initialization)$/.test(name),
  );
  assert.ok(isWaiting && isOfVolumes && !config.get("reboot_after_update"), `The next plan changes ${changed.join()}`);
}
