import { isPveError } from "@terramox/pve-client";
import { Patience } from "../cluster/patience.js";

const ATTEMPTS = 8;

/** Proxmox takes the VM's lock and checks the digest before it does anything. A storage's lock comes later. */
export function mayHaveActed(error: unknown): boolean {
  if (isPveError(error, "lock_timeout")) return !/\/lock-\d+\.conf$/.test(error.lock ?? "");
  return !isPveError(error, "conflict", "vm_locked", "vm_not_found");
}

/** Decides whether an action is tried again. The caller must read the VM anew first: no request is repeated blindly. */
export class Retry {
  readonly #patience: Patience;
  #failures = 0;
  #lastLock: unknown;

  constructor(private readonly signal: AbortSignal) {
    this.#patience = new Patience(signal);
  }

  /** Pauses if `error` may pass, and throws it if not. A lock is waited for as long as the operation may take. */
  async after(error: unknown, isPassing = false): Promise<void> {
    if (this.signal.aborted) throw this.#lastLock === undefined ? error : this.#patience.giveUp(this.#lastLock);
    if (isPveError(error, "vm_locked", "lock_timeout")) this.#lastLock = error;
    else {
      const mayPass = isPassing || isPveError(error, "conflict", "outcome_unknown", "vm_not_found", "no_quorum");
      if (!mayPass || ++this.#failures >= ATTEMPTS) throw error;
    }
    await this.#patience.wait(error);
  }
}
