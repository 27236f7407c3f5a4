import { createDiagnostics, type Diagnostics } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { isPveError, type TaskResult } from "@terramox/pve-client";
import { parseDrive } from "@terramox/vm-subblocks";
import { find, hibernated, lockedBy, settle, withStatus } from "../cluster/locate.js";
import { failure, type Operation } from "../cluster/operation.js";
import { Patience } from "../cluster/patience.js";
import { throwErrors } from "../decide/findings.js";
import { noteAttempt, noteEnd, notePlacement, noteSuccess, PHASES } from "../decide/phases.js";
import { idOf, isGuarded, type Change, type Phase, type Progress, type Situation, type Step } from "../decide/step.js";
import { isAttached, volumeSteps } from "../decide/volumes.js";
import type { LiveVm } from "../model/live.js";
import { marksOf } from "../model/private.js";
import { originsOf, verbOf } from "./describe.js";
import { overlap } from "./overlap.js";
import { perform } from "./perform.js";
import { mayHaveActed, Retry } from "./retry.js";

/**
 * Carries a change out. After every attempt, failed or not, it reads the VM and decides again, so no request rests on
 * a stale config and none is repeated that has already had its effect.
 */
export class Runner {
  /** The last reading, also after a failure. */
  vm: LiveVm;
  /** Whether that reading was the last request. */
  #isFresh: boolean;

  constructor(
    private readonly operation: Operation,
    private readonly change: Change,
    vm: LiveVm,
    readonly progress: Progress,
    private readonly limitMs: number | undefined,
  ) {
    this.vm = vm;
    this.#isFresh = change.state === null;
  }

  async run(phases: readonly Phase[] = PHASES): Promise<LiveVm> {
    for (const phase of phases) {
      await this.#runPhase(phase);
      noteEnd(this.progress, phase);
    }
    // What is still noted was not allowed, or not needed.
    this.progress.debts.clear();
    return this.vm;
  }

  /** Warns of the resizes and moves that could not be made yet. */
  warnOfUnfinished(): void {
    const situation = this.#situation(createDiagnostics());
    for (const { kind, slot, path } of volumeSteps(situation)) {
      if (isAttached(situation, slot)) continue;
      const detail = `The volume reaches its slot only when the VM restarts. The next apply after that will ${kind} it.`;
      this.operation.diagnostics.warning(`${slot} of ${this.change.subject} is not finished`, detail, path);
    }
  }

  async #runPhase(phase: Phase): Promise<void> {
    const done = new Set<string>();
    const retry = new Retry(this.operation.signal);
    const patience = new Patience(this.operation.signal);
    let outdated: LiveVm | undefined;

    for (;;) {
      const step = this.#decide(phase).find((candidate) => !done.has(idOf(candidate)));
      if (step === undefined) return;
      const { vm } = this;
      if (outdated !== undefined) this.#refuseOverlap(step, outdated);

      if (vm.config.lock === "suspended" && step.kind !== "start") throw hibernated(vm);
      if (vm.config.lock !== undefined && vm.config.lock !== "suspended") {
        await patience.wait(lockedBy(vm));
        await this.#reread(true).catch((error: unknown) => {
          throw this.operation.signal.aborted ? patience.giveUp(lockedBy(vm)) : error;
        });
        continue;
      }

      // Without a digest, only the reading just before a request shows that the ID has not changed hands.
      if (!isGuarded(step) && !this.#isFresh) {
        await this.#reread(false);
        continue;
      }

      this.operation.signal.throwIfAborted();
      this.operation.log.debug(`${this.change.subject}: ${idOf(step)}`);
      noteAttempt(this.progress, step, vm);
      try {
        this.#succeed(step, await perform(this.operation, step, vm, this.limitMs));
        done.add(idOf(step));
        outdated = undefined;
      } catch (error) {
        if (mayHaveActed(error)) notePlacement(this.progress, step);
        // Network storage may not show a new volume at once.
        const isEarly =
          step.kind === "resize" &&
          this.change.state === null &&
          isPveError(error) &&
          /does not exist|determine current size/.test(error.reason);
        await retry.after(error, isEarly).catch((final: unknown) => {
          throw failure(`Unable to ${verbOf(step)} ${this.change.subject}`, final, originsOf(step));
        });
        if (isPveError(error, "outcome_unknown")) await settle(this.operation, vm.node, vm.id);
        // A conflict after a lost answer may be with our own first attempt, but then the step is not wanted again.
        if (isPveError(error, "conflict")) outdated ??= vm;
        await this.#reread(true);
        if (step.kind === "start" && this.vm.isRunning) noteSuccess(this.progress, step);
        continue;
      }
      // Leaving a pool can cost a token its sight of the VM, and changes nothing in the config.
      if (step.kind !== "pool") await this.#reread(false, step);
      this.#checkFormat(step);
    }
  }

  #situation(diagnostics: Diagnostics): Situation {
    return { ...this.change, vm: this.vm, progress: this.progress, diagnostics };
  }

  /** The plan has shown the warnings already. */
  #decide(phase: Phase): Step[] {
    const found = createDiagnostics();
    const steps = phase(this.#situation(found));
    throwErrors(found);
    return steps;
  }

  #refuseOverlap(step: Step, outdated: LiveVm): void {
    const key = overlap(step, outdated.config, this.vm.config);
    if (key === undefined) return;
    throw new ProviderError(`Someone else has just changed ${key} of ${this.change.subject}`, {
      detail: "Their change was not overwritten. Make a new plan to see it.",
      path: originsOf(step).get(key),
    });
  }

  /** Proxmox falls back to raw without a word, and the plan would ask for the conversion for ever. */
  #checkFormat(step: Step): void {
    if (step.kind !== "move" || step.format === undefined || step.path[0] === "clone") return;
    if (parseDrive(step.slot, this.vm.config[step.slot])?.format === step.format) return;
    throw new ProviderError(`Unable to convert ${step.slot} of ${this.change.subject}`, {
      detail: `The volume is on ${step.storage} with its data, but not as ${step.format}: block storages hold only raw. Take format out, and apply again.`,
      path: [...step.path.slice(0, -1), "format"],
    });
  }

  #succeed(step: Step, task: TaskResult | void): void {
    noteSuccess(this.progress, step);
    if (step.kind === "start" || step.kind === "shut-down") this.vm = { ...this.vm, isRunning: step.kind === "start" };
    if (step.kind === "migrate") this.vm = { ...this.vm, node: step.node };
    if (task && task.warnings.length > 0) {
      this.operation.diagnostics.warning(
        `Proxmox warned when asked to ${verbOf(step)} ${this.change.subject}`,
        task.warnings.join("\n"),
      );
    }
  }

  async #reread(withPower: boolean, after?: Step): Promise<void> {
    const { id, node, isRunning } = this.vm;
    // A VM without a generation ID has only its UUID to be known by, and we may just have changed that.
    const changedMarks =
      after?.kind === "write" && (after.body.values.has("smbios1") || after.body.deletes.has("smbios1"));
    const marks = marksOf(this.vm);
    const reading = await find(this.operation, id, node, changedMarks ? { vmgenid: marks.vmgenid } : marks);
    this.vm = { ...reading, isRunning };
    this.#isFresh = !withPower;
    if (withPower) this.vm = await withStatus(this.operation, reading);
  }
}
