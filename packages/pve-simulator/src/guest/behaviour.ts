import type { GuestSystem } from "../cluster/guest.js";
import type { Program } from "./shell.js";

/** A network interface as the guest's agent reports it. */
export interface GuestInterface {
  readonly name: string;
  readonly mac?: string;
  /** Each with its prefix length, such as `192.0.2.7/24` or `fe80::1/64`. */
  readonly addresses: readonly string[];
}

/** What the software in a VM does. Whatever is left out is as in a well-behaved Linux. Times are milliseconds. */
export interface GuestBehaviour {
  /** Runs the QEMU guest agent. */
  readonly agent?: boolean;
  readonly obeysShutdown?: boolean;
  /** Lets go of a NIC or disk that is unplugged. */
  readonly obeysUnplug?: boolean;
  /** From the start until it does any of these; 0 unless given. */
  readonly bootTime?: number;
  /** From the start until its NICs have more than link-local addresses; 0 unless given. */
  readonly addressTime?: number;
  /** Replaces `defaults`, the interfaces that follow from the VM's `netN` and `ipconfigN`. Called for each query. */
  readonly interfaces?: (guest: { vmid: number; uptime: number; defaults: GuestInterface[] }) => GuestInterface[];
  /** What `cloud-init status` says from `time` after the start on. `false` if it is not installed. */
  readonly cloudInit?: false | { readonly time?: number; readonly result?: "done" | "degraded" | "error" | "disabled" };
  /** More programs for `agent/exec`, by name. */
  readonly programs?: Readonly<Record<string, Program>>;
}

/** The behaviours that were asked for. A VM without one runs whatever its drives hold. */
export class Behaviours {
  ofAll: GuestBehaviour | undefined;
  readonly byVm = new Map<number, GuestBehaviour>();

  of(vmid: number): GuestBehaviour | undefined {
    const own = this.byVm.get(vmid);
    return (own ?? this.ofAll) && { ...this.ofAll, ...own };
  }

  system(vmid: number): GuestSystem | undefined {
    const behaviour = this.of(vmid);
    if (!behaviour) return undefined;
    const { agent = true, obeysShutdown = true, obeysUnplug = true, bootTime = 0 } = behaviour;
    return { agent, acpi: obeysShutdown, unplug: obeysUnplug, bootTime };
  }
}
