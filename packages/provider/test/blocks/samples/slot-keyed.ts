import { stage, type Sample } from "../sample.js";

const volume = "local-lvm:vm-ID-disk-N";
const small = { datastore_id: "local-lvm", size: "1G" };
const system = { datastore_id: "local-lvm", size: "8G", discard: "on" };
const disks = { scsi0: { ...system, cache: "unsafe" }, scsi1: small, scsi30: small };
const diskKeys = {
  scsi0: `${volume},cache=unsafe,discard=on,size=8G`,
  scsi1: `${volume},size=1G`,
  scsi30: `${volume},size=1G`,
};

const empty = { file_id: "none" };
const drives = { ide0: { file_id: "none", cache: "none" }, ide1: empty, ide3: empty };
const driveKeys = { ide0: "none,cache=none,media=cdrom", ide1: "none,media=cdrom", ide3: "none,media=cdrom" };

const cards = { net0: { bridge: "vmbr0", vlan_id: 30 }, net1: { bridge: "vmbr0" }, net31: { model: "e1000" } };
const cardKeys = { net0: "virtio=MAC,bridge=vmbr0,tag=30", net1: "virtio=MAC,bridge=vmbr0", net31: "e1000=MAC" };

const gpu = { mapping: "gpu" };
const pci = { hostpci0: { ...gpu, pcie: true, mdev: "b" }, hostpci1: gpu, hostpci15: gpu };
const pciKeys = { hostpci0: "mapping=gpu,pcie=1,mdev=b", hostpci1: "mapping=gpu", hostpci15: "mapping=gpu" };

const spice = { host: "spice" };
const sticks = { usb0: { mapping: "stick", usb3: false }, usb1: spice, usb13: spice };

const share = { mapping: "share" };
const shares = { virtiofs0: { ...share, cache: "never" }, virtiofs1: share, virtiofs9: share };
const shareKeys = { virtiofs0: "share,cache=never", virtiofs1: "share", virtiofs9: "share" };

const port = (device: string) => ({ device });

/** The blocks that are a map by slot. */
export const slotSamples: Record<string, Sample> = {
  cdrom: {
    simulatorOnly: true,
    some: stage(
      { ide0: { file_id: "local:iso/blank.iso", cache: "none" } },
      { ide0: "local:iso/blank.iso,cache=none,media=cdrom,size=348K" },
      { ide0: "local:iso/blank.iso,media=cdrom,cache=none" },
    ),
    changed: stage(drives, driveKeys),
    zero: stage(
      { ...drives, ide3: { ...empty, backup: false } },
      { ...driveKeys, ide3: "none,backup=0,media=cdrom" },
      { ide3: "none,media=cdrom,backup=0" },
    ),
    reduced: stage({ ide0: empty, ide3: empty }, { ide0: "none,media=cdrom", ide3: "none,media=cdrom" }),
    outOfRange: { ide4: empty },
  },
  disk: {
    some: stage(
      { scsi0: { ...system, cache: "none" } },
      { scsi0: `${volume},cache=none,discard=on,size=8G` },
      { scsi0: "local-lvm:8,cache=none,discard=on" },
    ),
    changed: stage(disks, diskKeys, { scsi1: "local-lvm:1", scsi30: "local-lvm:1" }),
    zero: stage(
      { ...disks, scsi30: { ...small, backup: false, iops: 0 } },
      { ...diskKeys, scsi30: `${volume},backup=0,iops=0,size=1G` },
      { scsi30: `${volume},size=1G,backup=0,iops=0` },
    ),
    reduced: stage(
      { scsi0: system, scsi30: small },
      { scsi0: `${volume},discard=on,size=8G`, scsi30: diskKeys.scsi30 },
    ),
    outOfRange: { scsi31: small },
  },
  hostpci: {
    simulatorOnly: true,
    some: stage({ hostpci0: { ...pci.hostpci0, mdev: "a" } }, { hostpci0: "mapping=gpu,pcie=1,mdev=a" }),
    changed: stage(pci, pciKeys),
    zero: stage({ ...pci, hostpci15: { ...gpu, rombar: false } }, { ...pciKeys, hostpci15: "mapping=gpu,rombar=0" }),
    reduced: stage({ hostpci0: gpu, hostpci15: gpu }, { hostpci0: "mapping=gpu", hostpci15: "mapping=gpu" }),
    outOfRange: { hostpci16: gpu },
  },
  network_device: {
    some: stage(
      { net0: { bridge: "vmbr0", vlan_id: 20 } },
      { net0: "virtio=MAC,bridge=vmbr0,tag=20" },
      { net0: "virtio,bridge=vmbr0,tag=20" },
    ),
    changed: stage(cards, cardKeys, { net1: "virtio,bridge=vmbr0", net31: "e1000" }),
    zero: stage(
      { ...cards, net1: { bridge: "vmbr0", firewall: false, queues: 0, rate_limit: 0 } },
      { ...cardKeys, net1: "virtio=MAC,bridge=vmbr0,firewall=0,queues=0,rate=0" },
    ),
    reduced: stage(
      { net0: { bridge: "vmbr0" }, net31: cards.net31 },
      { net0: "virtio=MAC,bridge=vmbr0", net31: "e1000=MAC" },
    ),
    outOfRange: { net32: { bridge: "vmbr0" } },
  },
  parallel: {
    rootOnly: true,
    some: stage({ parallel0: port("/dev/parport0") }, { parallel0: "/dev/parport0" }),
    changed: stage(
      { parallel0: port("/dev/usb/lp0"), parallel1: port("/dev/parport1"), parallel2: port("/dev/parport2") },
      { parallel0: "/dev/usb/lp0", parallel1: "/dev/parport1", parallel2: "/dev/parport2" },
    ),
    reduced: stage(
      { parallel0: port("/dev/usb/lp0"), parallel2: port("/dev/parport2") },
      { parallel0: "/dev/usb/lp0", parallel2: "/dev/parport2" },
    ),
    outOfRange: { parallel3: port("/dev/parport0") },
  },
  // A token may write only `socket`, which leaves it no field to change. `host_devices` changes one.
  serial_device: {
    some: stage({ serial0: port("socket") }, { serial0: "socket" }),
    changed: stage(
      { serial0: port("socket"), serial1: port("socket"), serial3: port("socket") },
      { serial0: "socket", serial1: "socket", serial3: "socket" },
    ),
    reduced: stage({ serial0: port("socket"), serial3: port("socket") }, { serial0: "socket", serial3: "socket" }),
    outOfRange: { serial4: port("socket") },
  },
  usb: {
    simulatorOnly: true,
    some: stage({ usb0: { mapping: "stick", usb3: true } }, { usb0: "mapping=stick,usb3=1" }),
    changed: stage(sticks, { usb0: "mapping=stick,usb3=0", usb1: "host=spice", usb13: "host=spice" }),
    zero: stage(
      { ...sticks, usb13: { ...spice, usb3: false } },
      { usb0: "mapping=stick,usb3=0", usb1: "host=spice", usb13: "host=spice,usb3=0" },
    ),
    reduced: stage({ usb0: { mapping: "stick" }, usb13: spice }, { usb0: "mapping=stick", usb13: "host=spice" }),
    outOfRange: { usb14: spice },
  },
  virtiofs: {
    simulatorOnly: true,
    some: stage({ virtiofs0: { ...share, cache: "auto" } }, { virtiofs0: "share,cache=auto" }),
    changed: stage(shares, shareKeys),
    zero: stage(
      { ...shares, virtiofs9: { ...share, direct_io: false } },
      { ...shareKeys, virtiofs9: "share,direct-io=0" },
    ),
    reduced: stage({ virtiofs0: share, virtiofs9: share }, { virtiofs0: "share", virtiofs9: "share" }),
    outOfRange: { virtiofs10: share },
  },
};
