import type { Configuration } from "./configuration.js";
import { ALL_OPTIONS, DISKS } from "./options.js";
import { DRIVE, type ServerView } from "./server-view.js";

/** Values without which Proxmox cannot store their block. */
const NEEDED =
  /^(cpu\.type|rng\.source|agent\.enabled|audio_device\.device|amd_sev\.type|intel_tdx\.(type|attestation)|ivshmem\.size|watchdog\.model|.*\.(mapping|file_id|bridge|cpus))$/;

const PATHS = { efidisk0: "efi_disk", tpmstate0: "tpm_state" };
const NODE_BOUND = /^(usb|hostpci|parallel|virtiofs|amd-sev|intel-tdx|ivshmem)/;
const NODE_BOUND_WHEN_STOPPED = /^(parallel|ivshmem)/;

/**
 * Makes random edits into a configuration that Proxmox can carry out, as a user would after an error. So every error
 * that is left is a fault. `vm` is the VM, or the template that it is about to be cloned from.
 */
export function repair(config: Configuration, vm: ServerView | undefined, isClone: boolean, isNew: boolean): void {
  for (const { path, values } of ALL_OPTIONS.filter(({ path }) => NEEDED.test(path))) {
    if (config.holds(path.replace(/\.\w+$/, ""))) config.default(path, values[0]);
  }
  if (config.holds("disk.sata0")) config.drop("cdrom.sata0");
  if (isClone && vm?.owned.has("sata0")) config.drop("cdrom.sata0");
  // The nodes have no parallel port, so a VM with one cannot start.
  if (isClone || config.get("power_state") !== "stopped") config.drop("parallel");
  if (config.has("vcpus")) config.default("cpu.cores", 2);
  if (vm?.leaves.has("protection")) config.set("protection", false);
  if (config.holds("initialization") && vm?.cloudInit === undefined)
    config.default("initialization.datastore_id", "data");

  for (const slot of DISKS) repairVolume(config, `disk.${slot}`, slot, vm);
  repairVolume(config, "efi_disk", "efidisk0", vm);
  repairVolume(config, "tpm_state", "tpmstate0", vm);
  // A clone keeps a slot that the configuration does not name, so one whose volume is wanted elsewhere is deleted.
  for (const [slot, { volid }] of vm?.owned ?? [])
    if ([...config.values()].includes(volid) && !config.names(slot)) config.edit({ delete: slot }, vm, isClone);
  if (config.has("delete")) {
    config.set(
      "delete",
      config.deletions.filter((key) => !config.names(key)),
    );
  }
  keepFixed(config, "efi_disk.type", "efidisk0.efitype", vm);
  keepFixed(config, "tpm_state.version", "tpmstate0.version", vm);

  if (config.holds("numa.nodes") || (isClone && vm?.keys.includes("numa0"))) {
    config.default("memory.size", 1024);
    config.set("numa.nodes.numa0.cpus", "0").set("numa.nodes.numa0.memory", config.get("memory.size"));
  }
  if (config.has("boot_order")) {
    const order = (config.get("boot_order") as string[]).filter((slot) => config.names(slot));
    if (order.length > 0) config.set("boot_order", order);
    else config.delete("boot_order");
  }
  if (vm === undefined || isNew) return;
  const attaches = DISKS.some((slot) => {
    const volid = config.get(`disk.${slot}.existing_volume`);
    return volid !== undefined && volid !== vm.owned.get(slot)?.volid;
  });
  // A migration may rename the volume that is to be attached.
  if (attaches || !canLeave(vm)) config.set("node_name", vm.node);
  if (vm.status === "running" && needsRestart(config, vm)) config.set("reboot_after_update", true);
}

/** A running guest holds on to its TPM's state, and perhaps to a drive that is wanted in another slot. */
function needsRestart(config: Configuration, vm: ServerView): boolean {
  const slotOf = (text: string) =>
    Object.keys(vm.config).find((key) => DRIVE.test(key) && vm.config[key].includes(text));
  const cloudInit = slotOf("cloudinit");
  const tpm = vm.owned.get("tpmstate0")?.storage;
  const holders = [
    ...DISKS.map((slot) => [slot, slotOf(`${config.get(`disk.${slot}.existing_volume`)},`)]),
    [config.get("initialization.interface") ?? cloudInit, cloudInit],
  ];
  const isHeld = holders.some(([slot, holder]) => holder !== undefined && holder !== slot);
  const isMidSwap = [...vm.owned].some(([slot, { volid }]) => {
    const isKept = config.holds(PATHS[slot] ?? `disk.${slot}`) && !config.has(`disk.${slot}.existing_volume`);
    return vm.config[slot]?.includes(volid) === false && !isKept;
  });
  return isHeld || isMidSwap || (tpm !== undefined && tpm !== (config.get("tpm_state.datastore_id") ?? tpm));
}

function canLeave(vm: ServerView): boolean {
  const keys = [...Object.keys(vm.config), ...vm.keys];
  if (/(data|local|local-lvm):(\d+\/)?base-/.test(vm.file)) return false;
  return !keys.some((key) => (vm.status === "running" ? NODE_BOUND : NODE_BOUND_WHEN_STOPPED).test(key));
}

function repairVolume(config: Configuration, path: string, slot: string, vm: ServerView | undefined): void {
  if (!config.holds(path)) return;
  const existing = config.get(`${path}.existing_volume`) as string | undefined;
  if (existing !== undefined) {
    const isFree = vm?.unused.includes(existing);
    const [from] = [...(vm?.owned ?? [])].find(([, { volid }]) => volid === existing) ?? [];
    if (isFree || (from !== undefined && from !== slot && !config.holds(`disk.${from}`))) {
      for (const name of ["size", "format", "datastore_id", "import_from"]) config.delete(`${path}.${name}`);
      return;
    }
    if (from !== slot) config.delete(`${path}.existing_volume`);
    else config.delete(`${path}.import_from`);
  }

  const disk = vm?.owned.get(slot);
  if (disk === undefined) config.default(`${path}.datastore_id`, "local-lvm");
  if ((config.get(`${path}.datastore_id`) ?? disk?.storage) === "local-lvm") config.delete(`${path}.format`);
  if (!path.startsWith("disk")) return;
  if (disk === undefined && !config.has(`${path}.import_from`)) config.default(`${path}.size`, 1);
  if (Number(config.get(`${path}.size`)) < disk?.gibibytes) config.set(`${path}.size`, Math.ceil(disk.gibibytes));
}

/** What was fixed when a volume was made cannot change. */
function keepFixed(config: Configuration, path: string, leaf: string, vm: ServerView | undefined): void {
  if (!vm?.owned.has(leaf.split(".")[0]) || !config.holds(path.split(".")[0])) return;
  if (vm.leaves.has(leaf)) config.set(path, vm.leaves.get(leaf));
  else if (config.delete(path)) config.default(`${path.split(".")[0]}.datastore_id`, "data");
}
