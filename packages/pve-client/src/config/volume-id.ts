/** A volume on a storage: `local:100/vm-100-disk-0.qcow2`, `local-lvm:vm-100-disk-0`, `local:iso/debian.iso`. */
export interface StorageVolume {
  readonly kind: "volume";
  readonly storage: string;
  /** All that follows the colon. */
  readonly name: string;
  /** The last segment of `name`. */
  readonly fileName: string;
  /** `iso`, `import`, `vztmpl`, `snippets` or `backup` for a file, else `images`. */
  readonly content: string;
  /** The VM that the volume belongs to. Undefined for files, and where a storage plugin has its own naming. */
  readonly ownerId: number | undefined;
  /** Whether it is a template's disk. */
  readonly isBase: boolean;
  /** The `name` of the template's disk behind a linked clone. LVM-thin does not show it. */
  readonly baseName: string | undefined;
  /** From the extension. Block storages have none, and hold raw disks. */
  readonly format: "raw" | "qcow2" | "vmdk" | undefined;
  /** Whether it is a cloud-init drive, or the request for one (`local:cloudinit`). */
  readonly isCloudInit: boolean;
}

/** A device or file of the host, given by its absolute path. */
export interface HostPath {
  readonly kind: "path";
  readonly path: string;
}

const FORMATS = ["raw", "qcow2", "vmdk"] as const;
const FILE_CONTENT = /^(iso|import|vztmpl|snippets|backup)\//;
const CLOUD_INIT = /^(vm-\d+-)?cloudinit(\.(raw|qcow2|vmdk))?$/;

/** Takes apart the `file` of a drive. Undefined for `none`, `cdrom` and whatever else is neither a volume nor a path. */
export function parseVolumeId(id: string | undefined): StorageVolume | HostPath | undefined {
  if (id?.startsWith("/")) return { kind: "path", path: id };
  const [, storage, name] = /^([a-z][\w.-]*):(.+)$/i.exec(id ?? "") ?? [];
  if (storage === undefined || name === undefined) return undefined;

  const segments = name.split("/");
  const fileName = segments.pop() ?? "";
  const content = FILE_CONTENT.exec(name)?.[1] ?? "images";
  const isImage = content === "images";
  // On a directory storage the folder decides the owner, whatever the file is called.
  const folder = /^\d+$/.test(segments.at(-1) ?? "") ? segments.pop() : undefined;
  const owner = folder ?? /^(?:vm|base|subvol|basevol)-(\d+)-/.exec(fileName)?.[1];
  return {
    kind: "volume",
    storage,
    name,
    fileName,
    content,
    ownerId: isImage && owner !== undefined ? Number(owner) : undefined,
    isBase: isImage && /^base(vol)?-/.test(fileName),
    baseName: isImage && segments.at(-1)?.startsWith("base") ? segments.join("/") : undefined,
    format: FORMATS.find((format) => fileName.endsWith(`.${format}`)),
    isCloudInit: isImage && CLOUD_INIT.test(fileName),
  };
}
