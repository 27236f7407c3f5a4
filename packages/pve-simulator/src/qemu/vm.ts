import type { Caller } from "../access/caller.js";
import type { Context } from "../api/route.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Guest, GuestProcess } from "../cluster/guest.js";
import type { Node } from "../cluster/node.js";
import { fail, failParameters } from "../core/errors.js";
import type { LockOptions } from "../core/locks.js";
import type { NodeStorage } from "../storage/node-storage.js";
import { formatConfig, parseConfig, type VmConfig } from "./config/file.js";
import { isTrue } from "./config/values.js";

/** A VM id as one node sees it, on behalf of one caller. The VM need not exist. */
export class Vm implements Context {
  readonly cluster: Cluster;
  readonly node: Node;
  readonly caller: Caller;

  constructor(
    context: Context,
    readonly vmid: number,
  ) {
    this.cluster = context.cluster;
    this.node = context.node;
    this.caller = context.caller;
  }

  /** Undefined unless it is a VM and lives on this node. */
  get guest(): Guest | undefined {
    const guest = this.cluster.guests.get(this.vmid);
    return guest?.type === "qemu" && guest.node === this.node.name ? guest : undefined;
  }

  get process(): GuestProcess | undefined {
    return this.guest?.process;
  }

  get running(): boolean {
    return this.process !== undefined;
  }

  get storage(): NodeStorage {
    return this.cluster.storages.on(this.node.name);
  }

  /** The wording for a missing VM of the calls that look for its process before they read its file. */
  requireOnNode(): Guest {
    return this.guest ?? fail(`unable to find configuration file for VM ${this.vmid} on node '${this.node.name}'`);
  }

  load(): VmConfig {
    return parseConfig((this.guest ?? fail(`Configuration file '${this.#path}' does not exist`)).file);
  }

  /** Creates the VM if its id is free. */
  save(config: VmConfig): void {
    this.requireWritable();
    const file = formatConfig(config);
    const { guest, vmid } = this;
    if (guest) guest.file = file;
    else if (this.cluster.guests.has(vmid))
      fail(`close (rename) atomic file '/etc/pve/${this.#path}' failed: File exists`);
    else this.cluster.guests.set(vmid, { vmid, type: "qemu", node: this.node.name, file });
  }

  /** Removes the file, and nothing else. */
  erase(): void {
    if (this.guest) this.cluster.guests.delete(this.vmid);
  }

  requireWritable(): void {
    if (this.node.quorate) return;
    fail(`unable to open file '/etc/pve/${this.#path}.tmp.${this.cluster.tasks.nextPid()}' - Permission denied`);
  }

  /** Runs `action` while holding the VM's lock file. */
  locked<T>(action: () => T | Promise<T>, options?: LockOptions): Promise<T> {
    return this.node.locks.with(lockFileOf(this.vmid), action, options);
  }

  get #path(): string {
    return `nodes/${this.node.name}/qemu-server/${this.vmid}.conf`;
  }
}

export const lockFileOf = (vmid: number): string => `/var/lock/qemu-server/lock-${vmid}.conf`;

/** The VM in a call's path. */
export function vmOf(call: Context & { readonly params: { readonly vmid: number } }): Vm {
  return new Vm(call, call.params.vmid);
}

/** Refuses while the config has a `lock`, which is another thing than the lock file. */
export function checkLock({ values }: VmConfig): void {
  if (isTrue(values.lock)) fail(`VM is locked (${values.lock})`);
}

export function checkProtection({ values }: VmConfig, refusal: string): void {
  if (isTrue(values.protection)) fail(`${refusal} - protection mode enabled`);
}

export function checkDigest(config: VmConfig, digest: string | undefined, refusal?: string): void {
  if (isTrue(digest) && digest !== config.digest) fail(refusal ?? "checksum mismatch (file change by other user?)");
}

export const isTemplate = ({ values }: VmConfig): boolean => isTrue(values.template);

/** Refuses the first of these parameters that is set, unless the caller is root. */
export function requireRootFor(caller: Caller, params: Readonly<Record<string, unknown>>): void {
  const name = Object.keys(params).find((key) => Boolean(params[key]));
  if (name !== undefined && !caller.isRoot) failParameters({ [name]: "Only root may use this option." });
}
