import { configId, dnsName, storageId, volumeId } from "../../schema/formats.js";
import { count, flag, oneOf, text, type Schema, type Schemas } from "../../schema/schema.js";
import { cpu } from "./cpu.js";
import { deviceTables } from "./devices.js";
import { driveTables } from "./drives.js";
import { addressList, bootDisk, cpuSet, parseHotplug, startupOrder, tagList, urlEncoded } from "./formats.js";
import { driveKeys, familyOf, netKeys, pciKeys, slots, unusedKeys, usbKeys } from "./slots.js";

const tables: Readonly<Record<string, Schemas>> = { ...deviceTables, ...driveTables };
const each = (keys: string[], schema: (key: string) => Schema): Schemas =>
  Object.fromEntries(keys.map((key) => [key, schema(key)]));
const positive: Schema = { type: "integer", minimum: 1 };

const propertyStringKeys = [
  ..."agent amd-sev audio0 boot cdrom cicustom intel-tdx ivshmem machine memory rng0 spice_enhancements vga watchdog".split(
    " ",
  ),
  ...driveKeys,
  ...unusedKeys,
  ...netKeys,
  ...usbKeys,
  ...pciKeys,
  ...slots("ipconfig", 32),
  ...slots("numa", 8),
  ...slots("virtiofs", 10),
];

const flagKeys = `acpi allow-ksm autostart ciupgrade freeze keephugepages kvm localtime numa onboot protection reboot
  tablet tdf template`.split(/\s+/);

/** Every key that create and update accept. */
export const settableKeys: Schemas = {
  ...each(propertyStringKeys, (key) => ({ properties: tables[familyOf(key)] })),
  ...each(flagKeys, () => flag),
  ...each(slots("serial", 4), () => ({ pattern: /^(\/dev\/[^,]+|socket)$/ })),
  ...each(slots("parallel", 3), () => ({ pattern: /^\/dev\/parport\d+|\/dev\/usb\/lp\d+$/ })),
  affinity: { format: cpuSet },
  arch: oneOf("x86_64 aarch64"),
  args: text,
  balloon: count,
  bios: oneOf("seabios ovmf"),
  bootdisk: { format: bootDisk, pattern: /^(ide|sata|scsi|virtio)\d+$/ },
  cipassword: text,
  citype: oneOf("configdrive2 nocloud opennebula"),
  ciuser: text,
  cores: positive,
  cpu,
  cpulimit: { type: "number", minimum: 0, maximum: 128 },
  cpuunits: { ...positive, maximum: 262144 },
  description: { maxLength: 8192 },
  hookscript: { format: volumeId },
  hotplug: { format: parseHotplug },
  hugepages: oneOf("any 2 1024"),
  keyboard: oneOf("de de-ch da en-gb en-us es fi fr fr-be fr-ca fr-ch hu is it ja lt mk nl no pl pt pt-br sv sl tr"),
  lock: oneOf("backup clone create migrate rollback snapshot snapshot-delete suspending suspended"),
  migrate_downtime: { type: "number", minimum: 0 },
  migrate_speed: count,
  name: { format: dnsName },
  nameserver: { format: addressList },
  ostype: oneOf("other wxp w2k w2k3 w2k8 wvista win7 win8 win10 win11 l24 l26 solaris"),
  scsihw: oneOf("lsi lsi53c810 virtio-scsi-pci virtio-scsi-single megasas pvscsi"),
  searchdomain: text,
  shares: { ...count, maximum: 50000 },
  smbios1: { properties: deviceTables.smbios, maxLength: 512 },
  smp: positive,
  sockets: positive,
  sshkeys: { format: urlEncoded },
  startdate: { pattern: /^(now|\d{4}-\d{1,2}-\d{1,2}(T\d{1,2}:\d{1,2}:\d{1,2})?)$/ },
  startup: { format: startupOrder },
  tags: { format: tagList },
  vcpus: positive,
  vmgenid: { pattern: /^([a-f0-9]{8}(-[a-f0-9]{4}){3}-[a-f0-9]{12}|[01])$/i },
  vmstatestorage: { format: storageId },
};

/** Every key that a configuration file may hold. */
export const storedKeys: Schemas = {
  ...settableKeys,
  meta: text,
  parent: { format: configId },
  runningcpu: text,
  runningmachine: text,
  "running-nets-host-mtu": text,
  snaptime: count,
  vmstate: { format: volumeId },
};

/** The keys that go into the cloud-init drive, apart from `ipconfigN`. */
export const cloudInitKeys = "cicustom cipassword citype ciupgrade ciuser nameserver searchdomain sshkeys".split(" ");

export const isCloudInitKey = (key: string): boolean => cloudInitKeys.includes(key) || familyOf(key) === "ipconfig";
