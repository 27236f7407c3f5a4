import { Access } from "../access/access.js";
import { Tickets } from "../access/tickets.js";
import type { Clock } from "../core/clock.js";
import { fail } from "../core/errors.js";
import type { Random } from "../core/random.js";
import { Tasks } from "../tasks/tasks.js";
import type { Guest, GuestSystem } from "./guest.js";
import type { Node } from "./node.js";

/** All state of a simulated installation. */
export class Cluster {
  /** A node that stands alone has none. */
  name: string | undefined;
  readonly nodes = new Map<string, Node>();
  readonly guests = new Map<number, Guest>();
  readonly access = new Access();
  readonly tickets: Tickets;
  readonly tasks: Tasks;
  /** The datacenter options, such as `tag-style` and `mac_prefix`, as they are written in their file. */
  readonly options = new Map<string, string>();
  /** Resource mappings by id, each with the nodes that it has an entry for. */
  readonly mappings = {
    dir: new Map<string, readonly string[]>(),
    pci: new Map<string, readonly string[]>(),
    usb: new Map<string, readonly string[]>(),
  };
  /** Decides what runs inside a VM that starts, in place of what its drives hold. */
  guestSystem: ((vmid: number) => Partial<GuestSystem> | undefined) | undefined;

  constructor(
    readonly clock: Clock,
    readonly random: Random,
  ) {
    this.tickets = new Tickets(clock);
    this.tasks = new Tasks(clock);
  }

  node(name: string): Node {
    return this.nodes.get(name) ?? fail(`no such cluster node '${name}'`);
  }
}

export function requireQuorum(node: Node): void {
  if (!node.quorate) fail("cluster not ready - no quorum?");
}
