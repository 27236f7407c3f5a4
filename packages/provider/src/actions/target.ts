import { number, parseDuration, string, validators } from "@terramox/attribute";
import type { ConfiguredContext } from "@terramox/framework";
import { isPveError, type TaskResult } from "@terramox/pve-client";
import type { Connection } from "../connection/index.js";
import { findExisting } from "../vm/adopt/import.js";
import { find, hibernated, lockedBy, settle, withStatus } from "../vm/cluster/locate.js";
import { failure, toOperation, type Operation } from "../vm/cluster/operation.js";
import { Patience } from "../vm/cluster/patience.js";
import type { LiveVm, Reading } from "../vm/model/live.js";
import { marksOf } from "../vm/model/private.js";
import { vmIdValidators } from "../vm/model/schema.js";
import { Retry } from "../vm/run/retry.js";

const DEFAULT_TIMEOUT = "30m";
/** The longest delay that a timer takes. */
const LONGEST_MS = 2 ** 31 - 1;

/** What every action has. */
export const targetAttributes = {
  vm_id: number({ required: true, validators: vmIdValidators, description: "The VM, wherever it is in the cluster." }),
  timeout: string({
    optional: true,
    validators: [validators.duration()],
    description: `How long the action may take, waits for locks included. Defaults to \`"${DEFAULT_TIMEOUT}"\`.`,
  }),
};

interface ActionContext extends ConfiguredContext<Connection> {
  readonly config: { readonly vm_id: number; readonly timeout: string | null };
  readonly progress: (message: string) => void;
}

/** The VM that an action works on. */
export class Target {
  constructor(
    readonly operation: Operation,
    readonly limitMs: number,
    readonly progress: (message: string) => void,
    private reading: Reading,
  ) {}

  /**
   * Runs a step until it succeeds or fails for good. Each attempt gets a new reading of the unlocked VM, and must
   * first check whether anything is left to do: an earlier one may have acted though its answer was lost.
   */
  async attempt<T>(step: (vm: LiveVm) => Promise<T>): Promise<T> {
    const retry = new Retry(this.operation.signal);
    for (;;) {
      const vm = await this.#unlocked();
      try {
        return await step(vm);
      } catch (error) {
        if (vm.config.lock === "suspended" && isPveError(error, "vm_locked")) throw hibernated(vm);
        await retry.after(error);
        if (isPveError(error, "outcome_unknown")) await settle(this.operation, vm.node, vm.id);
      }
    }
  }

  /** Passes on what a task warned of. */
  note(task: TaskResult | undefined): void {
    if (task === undefined || task.warnings.length === 0) return;
    this.operation.diagnostics.warning(`Proxmox warned about VM ${this.reading.id}`, task.warnings.join("\n"));
  }

  async #unlocked(): Promise<LiveVm> {
    const look = async (): Promise<LiveVm | undefined> => {
      const { id, node } = this.reading;
      this.reading = await find(this.operation, id, node, marksOf(this.reading));
      const { lock } = this.reading.config;
      // A hibernated VM keeps this lock until it is started.
      return lock === undefined || lock === "suspended" ? withStatus(this.operation, this.reading) : undefined;
    };
    const vm = await look();
    if (vm !== undefined) return vm;
    this.progress(`VM ${this.reading.id} is locked (${this.reading.config.lock}); waiting`);
    return new Patience(this.operation.signal).until(lockedBy(this.reading), look);
  }
}

/** Finds the action's VM, and runs `act` within the action's time limit. `verb` completes "Unable to ... VM 104". */
export async function actOn(
  context: ActionContext,
  verb: string,
  act: (target: Target) => Promise<void>,
): Promise<void> {
  const { vm_id, timeout } = context.config;
  const limit = timeout ?? DEFAULT_TIMEOUT;
  const limitMs = Math.min(parseDuration(limit) || LONGEST_MS, LONGEST_MS);
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(new Error(`The action's timeout of ${limit} ran out.`)), limitMs);
  const operation = toOperation({ ...context, signal: AbortSignal.any([context.signal, clock.signal]) });
  try {
    await act(new Target(operation, limitMs, context.progress, await findExisting(operation, vm_id)));
  } catch (error) {
    throw failure(`Unable to ${verb} VM ${vm_id}`, error);
  } finally {
    clearTimeout(timer);
    operation.directory.forget();
  }
}
