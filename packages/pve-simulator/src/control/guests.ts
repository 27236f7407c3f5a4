import type { Cluster } from "../cluster/cluster.js";
import type { GuestBehaviour } from "../guest/behaviour.js";

/**
 * What runs inside VMs. In the `demo` cluster every VM starts out with a well-behaved operating system, and in the
 * others only a VM that boots `linux.iso`.
 */
export interface GuestControls {
  /** Gives every VM an operating system that behaves like this, running VMs and later ones included. */
  setAll(behaviour: GuestBehaviour): void;
  /** The same for one ID, which need not be in use yet. It adds to what `setAll` says. */
  set(vmid: number, behaviour: GuestBehaviour): void;
}

export function createGuestControls({ behaviours, guests }: Cluster): GuestControls {
  const refresh = (): void => {
    for (const { vmid, process } of guests.values()) {
      if (process) process.system = behaviours.system(vmid) ?? process.system;
    }
  };
  return {
    setAll(behaviour) {
      behaviours.ofAll = behaviour;
      refresh();
    },
    set(vmid, behaviour) {
      behaviours.byVm.set(vmid, behaviour);
      refresh();
    },
  };
}
