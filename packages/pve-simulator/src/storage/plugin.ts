import type { StorageDefinition, VolumeName } from "./volume.js";

/** What a volume can be asked to do. `clone` means a linked clone, `copy` a full one. */
export type Feature = "snapshot" | "clone" | "template" | "copy" | "rename";

/** The rules that differ between types of storage. */
export interface Plugin {
  /** Image formats, sorted. The default is `raw` everywhere. */
  readonly formats: readonly string[];
  /** Sizes are rounded up to a multiple of this. */
  readonly granularity: number;
  readonly linkedCloneFormat: string;
  /** Throws for a name that this type of storage cannot have. */
  parse(volname: string): VolumeName;
  /** The inverse of `parse`, for disk images. */
  volname(image: Pick<VolumeName, "name" | "base"> & { owner: number }): string;
  /** The name of an image, given that name without an extension. */
  imageName(stem: string, format: string): string;
  path(storage: StorageDefinition, volume: VolumeName): string;
  /** Throws unless a new image may have this name and format. */
  checkNewImage(name: string, owner: number, format: string): void;
  alreadyExists(path: string, name: string): string;
  supports(feature: Feature, volume: VolumeName, atSnapshot: boolean): boolean;
  /** The type's own keys in the storage configuration. */
  settings(storage: StorageDefinition): Record<string, string>;
}
