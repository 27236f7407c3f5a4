import { hasErrors, type Diagnostic } from "@terramox/protocol/values";
import { collect } from "./diagnostics.js";
import type { Member } from "./member.js";
import { Routes } from "./routes.js";

/** Routes, or the diagnostics of the members that kept them from being found. */
export type Outcome = Routes | { readonly diagnostics: readonly Diagnostic[] };

/** Finds the routes once, for all callers. */
export class Discovery {
  private routes: Routes | undefined;
  private running: Promise<Outcome> | undefined;
  private warnings: readonly Diagnostic[] = [];

  constructor(readonly members: readonly Member[]) {}

  /** `signal` ends only this caller's wait. A failure is not remembered: the next caller tries again. */
  async find(signal: AbortSignal | undefined): Promise<Outcome> {
    if (this.routes) return this.routes;
    this.running ??= this.discover().finally(() => (this.running = undefined));
    return untilAborted(this.running, signal);
  }

  /** Takes routes that were learned from the members' schemas, whose warnings the caller shows. */
  adopt(routes: Routes): void {
    this.routes = routes;
    this.warnings = [];
  }

  /** The warnings that members gave during discovery, for the first response that can carry them. */
  takeWarnings(): readonly Diagnostic[] {
    const { warnings } = this;
    this.warnings = [];
    return warnings;
  }

  private async discover(): Promise<Outcome> {
    const owners = await Promise.all(
      this.members.map(async (member) => ({ member, metadata: await member.describe(new AbortController().signal) })),
    );
    const diagnostics = collect(owners.map(({ metadata }) => metadata));
    if (hasErrors(diagnostics)) return { diagnostics };
    if (this.routes === undefined) [this.routes, this.warnings] = [new Routes(owners), diagnostics];
    return this.routes;
  }
}

function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    void promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
