import { configId, volumeId } from "../../schema/formats.js";
import { count, flag, integer, oneOf, type Schema, type Schemas } from "../../schema/schema.js";
import { bootDevices, bridgeId, ipv4, ipv4Config, ipv6, ipv6Config, macAddress } from "./formats.js";

const main = (schema: Schema): Schema => ({ ...schema, defaultKey: true });
const mandatory = (schema: Schema): Schema => ({ ...schema, required: true });
const between = (minimum: number, maximum: number): Schema => ({ type: "integer", minimum, maximum });

const ranges: Schema = { pattern: /^\d+(-\d+)?(;\d+(-\d+)?)*$/ };
const hexId: Schema = { pattern: /^0x[0-9a-fA-F]{4}$/ };
const base64: Schema = { pattern: /^[A-Za-z0-9+/]+={0,2}$/ };
const snippet: Schema = { format: volumeId };
const pciAddress = "([a-f0-9]{4,}:)?[a-f0-9]{2}:[a-f0-9]{2}(\\.[a-f0-9])?";
const version = "\\d+(\\.\\d+)+";
const machineType = `pc|q35|pc(-i440fx|-q35)?-${version}(\\+pve\\d+)?(\\.pxe)?|virt(-${version})?(\\+pve\\d+)?`;
const nicModels = oneOf(
  "e1000 e1000-82540em e1000-82544gc e1000-82545em e1000e i82551 i82557b i82559er ne2k_isa ne2k_pci pcnet rtl8139 virtio vmxnet3",
);

/** The keys of each property string that is not a drive or the CPU. */
export const deviceTables = {
  agent: {
    enabled: mandatory(main(flag)),
    "freeze-fs": flag,
    "freeze-fs-on-backup": { alias: "freeze-fs" },
    "guest-fsfreeze": { alias: "freeze-fs" },
    fstrim_cloned_disks: flag,
    type: oneOf("virtio isa"),
  },
  "amd-sev": {
    type: { ...mandatory(main(oneOf("std es snp"))), maxLength: 3 },
    "allow-smt": flag,
    "kernel-hashes": flag,
    "no-debug": flag,
    "no-key-sharing": flag,
  },
  audio: { device: mandatory(oneOf("ich9-intel-hda intel-hda AC97")), driver: oneOf("spice none") },
  boot: { legacy: main({ pattern: /^[acdn]{1,4}$/ }), order: { format: bootDevices } },
  cicustom: { meta: snippet, network: snippet, user: snippet, vendor: snippet },
  hostpci: {
    host: main({ pattern: new RegExp(`^${pciAddress}(;${pciAddress})*$`) }),
    mapping: { format: configId },
    "device-id": hexId,
    "vendor-id": hexId,
    "sub-device-id": hexId,
    "sub-vendor-id": hexId,
    driver: oneOf("vfio keep"),
    "legacy-igd": flag,
    mdev: { pattern: /^[^/.:]+$/ },
    pcie: flag,
    rombar: flag,
    romfile: { pattern: /^[^,;]+$/ },
    "x-vga": flag,
  },
  "intel-tdx": {
    type: mandatory(main(oneOf("tdx"))),
    attestation: mandatory(flag),
    "vsock-cid": { type: "integer", minimum: 2 },
    "vsock-port": count,
  },
  ipconfig: {
    ip: { format: ipv4Config },
    gw: { format: ipv4, requires: "ip" },
    ip6: { format: ipv6Config },
    gw6: { format: ipv6, requires: "ip6" },
  },
  ivshmem: { size: mandatory({ type: "integer", minimum: 1 }), name: { pattern: /^[a-zA-Z0-9-]+$/ } },
  machine: {
    type: main({ pattern: new RegExp(`^(${machineType})$`), maxLength: 40 }),
    "aw-bits": { type: "number", minimum: 32, maximum: 64 },
    "enable-s3": flag,
    "enable-s4": flag,
    viommu: oneOf("intel virtio"),
  },
  memory: { current: mandatory(main({ type: "integer", minimum: 16 })) },
  net: {
    model: mandatory(main(nicModels)),
    ...Object.fromEntries((nicModels.enum ?? []).map((model) => [model, { alias: "macaddr", keyAlias: "model" }])),
    macaddr: { format: macAddress },
    bridge: { format: bridgeId },
    firewall: flag,
    "host-tunnel": flag,
    link_down: flag,
    mtu: between(1, 65520),
    queues: between(0, 64),
    rate: { type: "number", minimum: 0 },
    tag: between(1, 4094),
    trunks: ranges,
  },
  numa: {
    cpus: mandatory(ranges),
    hostnodes: ranges,
    memory: { type: "number" },
    policy: oneOf("preferred bind interleave"),
  },
  rng: {
    source: mandatory(main(oneOf("/dev/urandom /dev/random /dev/hwrng"))),
    max_bytes: integer,
    period: integer,
  },
  smbios: {
    uuid: { pattern: /^[a-f0-9]{8}(-[a-f0-9]{4}){3}-[a-f0-9]{12}$/i },
    base64: flag,
    family: base64,
    manufacturer: base64,
    product: base64,
    serial: base64,
    sku: base64,
    version: base64,
  },
  spice_enhancements: { foldersharing: flag, videostreaming: oneOf("off all filter") },
  usb: {
    host: main({ pattern: /^((0x)?[0-9A-Fa-f]{4}:(0x)?[0-9A-Fa-f]{4}|\d+-\d+(\.\d+)*|[Ss][Pp][Ii][Cc][Ee])$/ }),
    mapping: { format: configId },
    usb3: flag,
  },
  vga: {
    type: main(oneOf("cirrus qxl qxl2 qxl3 qxl4 none serial0 serial1 serial2 serial3 std virtio virtio-gl vmware")),
    clipboard: oneOf("vnc"),
    memory: between(4, 512),
  },
  virtiofs: {
    dirid: mandatory(main({ format: configId })),
    cache: oneOf("auto always metadata never"),
    "direct-io": flag,
    "expose-acl": flag,
    "expose-xattr": flag,
  },
  watchdog: { model: main(oneOf("i6300esb ib700")), action: oneOf("reset shutdown poweroff pause debug none") },
} satisfies Record<string, Schemas>;
