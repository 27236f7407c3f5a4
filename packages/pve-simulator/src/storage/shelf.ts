import type { Volume, VolumeName } from "./volume.js";

type Image = Pick<VolumeName, "name" | "owner">;

const imageKey = ({ owner, name }: Image): string => `${owner}/${name}`;

/** The volumes of one storage on one node, or of a shared storage, indexed by owner and by base. */
export class Shelf {
  /** Files have no owner. */
  readonly #byOwner = new Map<number | undefined, Volume[]>();
  readonly #cloneCounts = new Map<string, number>();

  find({ owner, content, name }: VolumeName): Volume | undefined {
    return this.ownedBy(owner).find((volume) => volume.name === name && volume.content === content);
  }

  ownedBy(owner: number | undefined): readonly Volume[] {
    return this.#byOwner.get(owner) ?? [];
  }

  all(): Volume[] {
    return [...this.#byOwner.values()].flat();
  }

  hasClones(base: Image): boolean {
    return this.#cloneCounts.has(imageKey(base));
  }

  /** Replaces a volume of the same name. */
  add(volume: Volume): Volume {
    this.remove(volume);
    this.#byOwner.set(volume.owner, [...this.ownedBy(volume.owner), volume]);
    this.#countClone(volume, 1);
    return volume;
  }

  remove(name: VolumeName): Volume | undefined {
    const volume = this.find(name);
    if (!volume) return undefined;
    const rest = this.ownedBy(volume.owner).filter((other) => other !== volume);
    if (rest.length > 0) this.#byOwner.set(volume.owner, rest);
    else this.#byOwner.delete(volume.owner);
    this.#countClone(volume, -1);
    return volume;
  }

  #countClone({ base }: Volume, change: number): void {
    if (!base) return;
    const count = (this.#cloneCounts.get(imageKey(base)) ?? 0) + change;
    if (count > 0) this.#cloneCounts.set(imageKey(base), count);
    else this.#cloneCounts.delete(imageKey(base));
  }
}
