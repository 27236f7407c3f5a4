import type { Context } from "../api/route.js";
import type { Cluster } from "../cluster/cluster.js";
import { fail } from "../core/errors.js";
import { startTask } from "../tasks/tasks.js";
import { reconcile } from "./manager.js";

/** What the user asks of a resource. */
export interface Resource {
  /** Absent means `started`. */
  state?: string;
  max_restart?: number;
  max_relocate?: number;
  failback?: number;
  comment?: string;
}

/** What the manager has made of a resource so far. */
export interface Service {
  state: "started" | "stopped" | "request_stop" | "migrate" | "relocate" | "error";
  /** The manager is at work on it. */
  busy?: boolean;
}

/** A request that waits for the manager's next round. */
export interface Orders {
  move?: { readonly node: string; readonly online: boolean } | undefined;
  /** Asks for a stop, and gives the seconds that the shutdown may take. Zero is a hard stop. */
  stopTimeout?: number | undefined;
}

/** HA resources. Calls only file requests, and a manager that runs in rounds carries them out. */
export class HighAvailability {
  /** Milliseconds between the manager's rounds. */
  interval = 10_000;
  readonly resources = new Map<number, Resource>();
  readonly services = new Map<number, Service>();
  readonly orders = new Map<number, Orders>();
  #cancelRound: (() => void) | undefined;

  constructor(private readonly cluster: Cluster) {}

  has(vmid: number): boolean {
    return this.resources.has(vmid);
  }

  isManaged(vmid: number): boolean {
    return this.has(vmid) && this.resources.get(vmid)?.state !== "ignored";
  }

  /** The `ha` object of a VM's status. */
  status(vmid: number): { managed: number; state?: string | null } {
    return this.isManaged(vmid) ? { managed: 1, state: this.services.get(vmid)?.state ?? null } : { managed: 0 };
  }

  /** The `hastate` of a guest in the cluster-wide list. */
  listedState(vmid: number): string | undefined {
    return this.services.get(vmid)?.state ?? this.resources.get(vmid)?.state;
  }

  add(vmid: number, state?: string, settings: Resource = {}): void {
    this.resources.set(vmid, { ...settings, state });
    this.schedule();
  }

  remove(vmid: number): void {
    for (const map of [this.resources, this.services, this.orders]) map.delete(vmid);
  }

  /** The complaint about a service that has failed, which takes no request but to be disabled. */
  errorOf(vmid: number): string | undefined {
    const failed = this.status(vmid).state === "error";
    return failed ? `service 'vm:${vmid}' in error state, must be disabled and fixed first` : undefined;
  }

  order(vmid: number, orders: Orders): void {
    this.orders.set(vmid, { ...this.orders.get(vmid), ...orders });
  }

  /** Files a power request in a task of its own, and returns the UPID. */
  request(context: Context, vmid: number, action: "start" | "stop", timeout?: number): string {
    const command =
      action === "start" ? `set vm:${vmid} --state started` : `crm-command stop vm:${vmid} ${timeout ?? 0}`;
    return this.#file(context, `ha${action}`, vmid, `Requesting HA ${action} for VM ${vmid}`, command, () => {
      const resource = this.resources.get(vmid);
      if (action === "stop") this.order(vmid, { stopTimeout: timeout ?? 0 });
      else if (resource) resource.state = "started";
    });
  }

  /** Files a migration request in a task of its own, and returns the UPID. */
  requestMigration(context: Context, vmid: number, node: string): string {
    const line = `Requesting HA migration for VM ${vmid} to node ${node}`;
    return this.#file(context, "hamigrate", vmid, line, `migrate vm:${vmid} ${node}`, () =>
      this.order(vmid, { move: { node, online: true } }),
    );
  }

  /** Sets the next round one interval from now, unless one is due already or `anew` is given. */
  schedule({ anew = false } = {}): void {
    if (this.#cancelRound && !anew) return;
    this.#cancelRound?.();
    this.#cancelRound = this.cluster.clock.after(this.interval, () => {
      this.#cancelRound = undefined;
      for (const vmid of this.resources.keys()) void reconcile(this.cluster, vmid);
      if (this.resources.size > 0) this.schedule();
    });
  }

  #file(context: Context, type: string, vmid: number, line: string, command: string, act: () => void): string {
    return startTask(context, { type, id: vmid }, (worker) => {
      worker.log(line);
      const error = this.errorOf(vmid);
      if (error === undefined) return act();
      worker.log(error);
      fail(`command 'ha-manager ${command}' failed: exit code 255`);
    });
  }
}
