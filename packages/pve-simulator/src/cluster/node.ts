import type { Clock } from "../core/clock.js";
import { FileLocks } from "../core/locks.js";

export interface NodeSpec {
  readonly name: string;
  readonly address: string;
  readonly cpus: number;
  /** Without it, only VMs with `kvm=0` start. */
  readonly kvm: boolean;
  readonly bridges: readonly string[];
}

/** One host of the cluster. */
export class Node {
  readonly name: string;
  readonly address: string;
  readonly cpus: number;
  readonly kvm: boolean;
  readonly bridges: Set<string>;
  readonly locks: FileLocks;
  /** Without quorum a node reads, but cannot write to the cluster's file system. */
  quorate = true;

  constructor(spec: NodeSpec, clock: Clock) {
    this.name = spec.name;
    this.address = spec.address;
    this.cpus = spec.cpus;
    this.kvm = spec.kvm;
    this.bridges = new Set(spec.bridges);
    this.locks = new FileLocks(clock);
  }
}
