import { Caller } from "../access/caller.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Node } from "../cluster/node.js";
import { startMigration } from "../migration/migrate.js";
import { parseStorageMap } from "../migration/storage-map.js";
import { startVm } from "../qemu/power/start.js";
import { shutdownVm, stopVm } from "../qemu/power/stop.js";
import { Vm } from "../qemu/vm.js";
import type { Worker } from "../tasks/tasks.js";
import type { Resource, Service } from "./high-availability.js";
import { requestedState } from "./status.js";

/** One round of the manager for one VM. Its work runs in tasks of `root@pam`, whose failures reach no caller. */
export async function reconcile(cluster: Cluster, vmid: number): Promise<void> {
  const { ha } = cluster;
  const resource = ha.resources.get(vmid);
  if (!resource || !ha.isManaged(vmid)) return void ha.services.delete(vmid);
  const service = ha.services.get(vmid) ?? { state: requestedState(resource) === "started" ? "started" : "stopped" };
  ha.services.set(vmid, service);
  if (service.state === "error" && resource.state === "disabled") service.state = "stopped";
  if (service.state === "error" || service.busy) return;
  service.busy = true;
  await new Round(cluster, vmid, resource, service).run();
  service.busy = false;
}

class Round {
  constructor(
    private readonly cluster: Cluster,
    private readonly vmid: number,
    private readonly resource: Resource,
    private readonly service: Service,
  ) {}

  async run(): Promise<void> {
    const { ha, nodes } = this.cluster;
    if (!this.#vm?.node.quorate) return;
    const orders = ha.orders.get(this.vmid) ?? {};
    const { move, stopTimeout = 60 } = orders;
    // A stop is ignored while the service counts as stopped, even if a start was asked for just before it.
    if (orders.stopTimeout !== undefined && this.service.state === "started") this.resource.state = "stopped";
    ha.orders.delete(this.vmid);
    const target = move && nodes.get(move.node);
    if (move && target?.quorate && target !== this.#vm.node) {
      this.service.state = move.online ? "migrate" : "relocate";
      if (!move.online) await this.#stop(stopTimeout);
      await this.#move(target);
    }
    if (requestedState(this.resource) === "started") {
      this.service.state = "started";
      if (!(await this.#startSomewhere())) this.service.state = "error";
    } else {
      this.service.state = "request_stop";
      this.service.state = (await this.#stop(stopTimeout)) ? "stopped" : "error";
    }
  }

  /** On the node that holds it now. */
  get #vm(): Vm | undefined {
    const { guests, nodes, access } = this.cluster;
    const node = nodes.get(guests.get(this.vmid)?.node ?? "");
    return node && new Vm({ cluster: this.cluster, node, caller: new Caller(access, "root@pam") }, this.vmid);
  }

  /** Tries `max_restart` more times on each node, and `max_relocate` more nodes. */
  async #startSomewhere(): Promise<boolean> {
    const { max_restart = 1, max_relocate = 1 } = this.resource;
    const others = [...this.cluster.nodes.values()].filter((node) => node.quorate && node !== this.#vm?.node);
    for (const node of [undefined, ...others.slice(0, max_relocate)]) {
      if (node) await this.#move(node);
      for (let attempt = 0; attempt <= max_restart && !this.#vm?.running; attempt++)
        await this.#task("qmstart", startVm);
      if (this.#vm?.running) return true;
    }
    return false;
  }

  async #stop(timeout: number): Promise<boolean> {
    if (!this.#vm?.running) return true;
    if (timeout === 0) await this.#task("qmstop", stopVm);
    else await this.#task("qmshutdown", (vm, worker) => shutdownVm(vm, worker, { timeout, force: true }));
    return this.cluster.guests.get(this.vmid)?.process === undefined;
  }

  async #move(target: Node): Promise<void> {
    const vm = this.#vm;
    if (vm)
      await startMigration({
        vm,
        target,
        storageMap: parseStorageMap(),
        online: true,
        withLocalDisks: true,
        force: false,
      }).done;
  }

  async #task(type: string, body: (vm: Vm, worker: Worker) => Promise<void>): Promise<void> {
    const vm = this.#vm;
    if (vm) await this.cluster.tasks.start(vm, { type, id: vm.vmid }, (worker) => body(vm, worker)).done;
  }
}
