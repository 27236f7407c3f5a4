import type { Client, Guest, VmSummary } from "@terramox/pve-client";
import { abandonable } from "./patience.js";

const byId = <T extends { readonly vmid: number }>(items: readonly T[]): ReadonlyMap<number, T> =>
  new Map(items.map((item) => [item.vmid, item]));

/** One answer for all who ask. A failure is not remembered. */
class Shared<T> {
  readonly #answers = new Map<string, Promise<T>>();

  get(key: string, fetch: () => Promise<T>, signal: AbortSignal): Promise<T> {
    let answer = this.#answers.get(key);
    if (answer === undefined) {
      this.#answers.set(key, (answer = fetch()));
      answer.catch(() => this.#answers.get(key) === answer && this.#answers.delete(key));
    }
    return abandonable(answer, signal);
  }

  clear(): void {
    this.#answers.clear();
  }
}

/** The lists that every VM's refresh needs, fetched once for a run of the provider and again after each of its writes. */
export class Directory {
  /** The VM IDs that this process is creating, which Proxmox still calls free. */
  readonly reservedIds = new Set<number>();
  /** Where a VM was last seen. Only ever a first guess. */
  readonly lastNode = new Map<number, string>();
  readonly #guests = new Shared<ReadonlyMap<number, Guest>>();
  readonly #nodeVms = new Shared<ReadonlyMap<number, VmSummary>>();
  readonly #privileges = new Shared<ReadonlySet<string>>();
  readonly #mentioned = new Set<string>();

  constructor(private readonly client: Client) {}

  /** Current in node and pool. Its names and statuses lag. */
  guests(signal: AbortSignal): Promise<ReadonlyMap<number, Guest>> {
    return this.#guests.get("", async () => byId(await this.client.cluster.guests()), signal);
  }

  nodeVms(node: string, signal: AbortSignal): Promise<ReadonlyMap<number, VmSummary>> {
    return this.#nodeVms.get(node, async () => byId(await this.client.node(node).vms()), signal);
  }

  /** The first VM asks by itself, so that a plan for one VM does not list a node of thousands. */
  async isRunning(node: string, id: number, signal: AbortSignal): Promise<boolean> {
    const listed = this.isFirstMention("status") ? undefined : (await this.nodeVms(node, signal)).get(id);
    return (listed ?? (await this.client.vm(node, id).status({ signal }))).status === "running";
  }

  /** Without `Pool.Audit`, the list shows no pool even for a member, and `known` has to stand. */
  async poolOf(id: number, known: string | null, signal: AbortSignal): Promise<string | null> {
    const listed = (await this.guests(signal)).get(id);
    if (listed?.pool !== undefined || !known) return listed?.pool ?? null;
    const path = `/pool/${known}`;
    const privileges = await this.#privileges.get(path, () => this.client.cluster.privileges(path), signal);
    return listed !== undefined && privileges.has("Pool.Audit") ? null : known;
  }

  /** True once for each topic in a run of the provider. */
  isFirstMention(topic: string): boolean {
    return !this.#mentioned.has(topic) && Boolean(this.#mentioned.add(topic));
  }

  forget(): void {
    this.#guests.clear();
    this.#nodeVms.clear();
  }
}

const directories = new WeakMap<Client, Directory>();

export function directoryOf(client: Client): Directory {
  let directory = directories.get(client);
  if (directory === undefined) directories.set(client, (directory = new Directory(client)));
  return directory;
}
