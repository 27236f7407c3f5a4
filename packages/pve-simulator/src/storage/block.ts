import { fail } from "../core/errors.js";
import type { Plugin } from "./plugin.js";

const MiB = 1024 * 1024;

const blockDevices = {
  formats: ["raw"],
  linkedCloneFormat: "raw",
  imageName: (stem) => stem,
  checkNewImage(name, owner, format) {
    if (format !== "raw") fail(`unsupported format '${format}'`);
    if (!name.startsWith(`vm-${owner}-`)) fail(`illegal name '${name}' - should be 'vm-${owner}-*'`);
  },
} satisfies Partial<Plugin>;

/** Thin logical volumes. A linked clone is a thin snapshot, which outlives its base. */
export const lvmThin: Plugin = {
  ...blockDevices,
  granularity: 4 * MiB,

  parse(name) {
    if (!/^[a-z0-9][a-z0-9\-_.]*[a-z0-9]$/i.test(name)) fail(`lvm name '${name}' contains illegal characters`);
    const [, kind, owner] = /^(vm|base)-(\d+)-\S+$/.exec(name) ?? fail(`unable to parse lvm volume name '${name}'`);
    return { content: "images", name, owner: Number(owner), format: "raw", isBase: kind === "base" };
  },

  volname: ({ name }) => name,
  path: (_storage, { name }) => `/dev/pve/${name}`,
  alreadyExists: (_path, name) =>
    `lvcreate 'pve/${name}' error:   Logical Volume "${name}" already exists in volume group "pve"`,
  supports(feature, { isBase }, atSnapshot) {
    if (feature === "copy") return true;
    return (isBase || atSnapshot) === (feature === "clone");
  },
  settings: () => ({ vgname: "pve", thinpool: "data" }),
};

/** ZFS volumes. They also stand in for Ceph's in a copied configuration, as both are named alike. */
export const zfs: Plugin = {
  ...blockDevices,
  granularity: MiB,

  parse(volname) {
    const [, baseName, baseOwner, name = "", kind, owner] =
      /^(?:(base-(\d+)-\S+)\/)?((vm|base)-(\d+)-\S+)$/.exec(volname) ??
      fail(`unable to parse zfs volume name '${volname}'`);
    const image = { content: "images", name, owner: Number(owner), format: "raw", isBase: kind === "base" } as const;
    return baseName ? { ...image, base: { name: baseName, owner: Number(baseOwner) } } : image;
  },

  volname: ({ name, base }) => (base ? `${base.name}/${name}` : name),
  path: (_storage, { name }) => `/dev/zvol/rpool/data/${name}`,
  alreadyExists: (_path, name) => `zfs error: cannot create 'rpool/data/${name}': dataset already exists`,
  supports(feature, { isBase }, atSnapshot) {
    if (atSnapshot) return feature === "snapshot";
    return feature === "copy" || isBase === (feature === "clone");
  },
  settings: () => ({ pool: "rpool/data" }),
};
