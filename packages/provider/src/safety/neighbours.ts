import { isPveError, type Client, type PendingReading, type StorageStatus } from "@terramox/pve-client";
import type { Operation } from "../connection/operation.js";
import { Shared } from "../connection/shared.js";
import { volumesIn, type Held } from "./holder.js";
import { mayHaveSnapshots } from "./snapshots.js";

/** How long all the work of a process shares what was read of a guest. */
const GOOD_FOR_MS = 5000;
/** How often a guest may move between the list and the read. */
const ATTEMPTS = 3;

/** A guest, and where it was last seen. */
export interface Place {
  readonly type: string;
  readonly vmid: number;
  readonly node: string;
}

/** A reading, or why there is none. */
export type Sighting = Place & { readonly reading: PendingReading | "gone" | "silent" };

/** One look at the cluster's guests, shared so that its cost does not grow with the number of disks. */
export class Neighbours {
  readonly #list = new Shared<readonly Place[]>(GOOD_FOR_MS);
  readonly #storages = new Shared<readonly (StorageStatus & { readonly id: string })[]>(GOOD_FOR_MS);
  readonly #sightings = new Shared<Sighting>(GOOD_FOR_MS);
  readonly #snapshots = new Shared<readonly (Held & { readonly snapshot: string })[]>();
  /** The guests that this process works on. It may have made one since the list was read. */
  readonly #own = new Map<number, Place>();

  constructor(private readonly client: Client) {}

  /** Every write is followed by a reading, so this keeps the look current in all that this process does. */
  note({ reading, ...place }: Sighting): void {
    this.#own.set(place.vmid, place);
    this.#sightings.set(String(place.vmid), { ...place, reading });
  }

  async list(signal: AbortSignal): Promise<Place[]> {
    const listed = await this.#list.get("", () => this.client.cluster.guests(), signal);
    return [...new Map([...this.#own, ...listed.map((place) => [place.vmid, place] as const)]).values()];
  }

  storages(node: string, signal: AbortSignal): Promise<readonly (StorageStatus & { readonly id: string })[]> {
    return this.#storages.get(node, () => this.client.node(node).storages(), signal);
  }

  see(place: Place, signal: AbortSignal): Promise<Sighting> {
    return this.#sightings.get(String(place.vmid), () => this.#read(place, ATTEMPTS), signal);
  }

  forget(vmid: number): void {
    this.#sightings.delete(String(vmid));
  }

  /** The volumes in a guest's snapshots. */
  async inSnapshots(
    place: Place,
    reading: PendingReading,
    signal: AbortSignal,
  ): Promise<readonly (Held & { readonly snapshot: string })[]> {
    if (!mayHaveSnapshots(reading)) return [];
    const api = this.#apiOf(place);
    const read = async () => {
      const configs = (await api.snapshots()).map(async ({ name: snapshot }) => {
        const { config: taken } = await api.config({ snapshot });
        return volumesIn(place.type, taken).map((held) => ({ ...held, snapshot }));
      });
      return (await Promise.all(configs)).flat();
    };
    // The digest covers the snapshots too.
    return this.#snapshots.get(`${place.vmid} ${reading.digest}`, read, signal);
  }

  async #read({ type, vmid, node }: Place, attempts: number): Promise<Sighting> {
    const place = { type, vmid, node };
    try {
      return { ...place, reading: await this.#apiOf(place).pending() };
    } catch (error) {
      // 596 is a node that took the request and did not answer.
      if (isPveError(error) && (error.code === "node_unreachable" || error.status === 596))
        return { ...place, reading: "silent" };
      // To a token that is limited to a pool, a guest that has just been destroyed is forbidden.
      if (!isPveError(error, "vm_not_found", "forbidden")) throw error;
      const listed = (await this.client.cluster.guests()).find((guest) => guest.vmid === vmid);
      if (listed === undefined) return { ...place, reading: "gone" };
      if (attempts <= 1 || (error.code === "forbidden" && listed.node === node)) throw error;
      return this.#read(listed, attempts - 1);
    }
  }

  #apiOf({ type, node, vmid }: Place) {
    return type === "lxc" ? this.client.container(node, vmid) : this.client.vm(node, vmid);
  }
}

const looks = new WeakMap<Client, Neighbours>();

export function neighboursOf({ client }: Pick<Operation, "client">): Neighbours {
  let neighbours = looks.get(client);
  if (neighbours === undefined) looks.set(client, (neighbours = new Neighbours(client)));
  return neighbours;
}
