import { createDiagnostics, formatPath, parseDuration, type Attributes } from "@terramox/attribute";
import { isUncaughtError, requestIdOf, type ClientCapabilities, type Deferred } from "@terramox/protocol";
import {
  decodeValue,
  encodeValue,
  type Diagnostic,
  type EncodedValue,
  type Value,
  type ValueRecord,
} from "@terramox/protocol/values";
import type { Awaitable, ConfiguredContext, Context, Deferrable } from "../definition/context.js";
import { describeFault } from "../rules/fault.js";
import { layoutOf } from "../schema/layout.js";
import { toAttributePath } from "../schema/paths.js";
import type { Fault } from "../values/compatible.js";
import { conformObject, type Conformance } from "../values/conform.js";
import { forHooks, forTerraform, losesDetail } from "../values/for-hooks.js";
import { childOf, isRecord } from "../values/objects.js";
import { describeThrown, providerFault } from "./errors.js";
import { Secrets } from "./secrets.js";
import type { Session } from "./session.js";

const longestTimer = 2 ** 31 - 1;

/** How long a handler has to wind down after an uncaught error, which may have broken what it is waiting for. */
const windDown = 2000;

/** One RPC in flight: its diagnostics, its signal, and the schema that its values and paths refer to. */
export class Call {
  readonly diagnostics = createDiagnostics();
  readonly secrets = new Secrets();
  schema: Attributes = {};
  /** Why the hook asked Terraform to try again in a later round. */
  deferred: Deferred | undefined;
  private timeLimit: number | undefined;
  private readonly controller = new AbortController();
  /** `encode` needs again what `decode` has read. */
  private readonly decoded = new Map<EncodedValue | undefined, Value>();
  private timer: NodeJS.Timeout | undefined;
  private abandon: ((reason: unknown) => void) | undefined;

  constructor(
    readonly session: Session,
    /** Completes "Unable to ...". */
    public operation: string,
    readonly typeName: string,
    /** A caller in plain JavaScript may give none. */
    private readonly transport: AbortSignal | undefined,
  ) {
    session.calls.add(this);
    transport?.addEventListener("abort", this.stop);
    if (session.stopped || transport?.aborted) this.stop();
  }

  readonly stop = (): void => {
    const reason: unknown = this.transport?.reason;
    if (isUncaughtError(reason)) {
      setTimeout(() => this.abandon?.(reason), windDown).unref();
      return this.controller.abort(reason);
    }
    this.controller.abort(new DOMException("Terraform stopped the operation before it finished.", "AbortError"));
  };

  /** Waits for a handler, but not for long after an uncaught error. Only the innermost wait is given up. */
  waitFor<T>(handler: () => T | Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.abandon = reject;
      Promise.resolve(this.session.log.during(this, handler)).then(resolve, reject);
    });
  }

  /** Runs a hook that may defer. If it does, `deferred` says why and there is no result. */
  async deferrable<T>(
    capabilities: ClientCapabilities | undefined,
    hook: (context: Deferrable) => Awaitable<T>,
  ): Promise<T | undefined> {
    const defer = (reason: Deferred["reason"]): never => {
      this.deferred = { reason };
      throw new Error("The operation was deferred.");
    };
    try {
      const result = await hook({ defer: capabilities?.deferralAllowed === true ? defer : undefined });
      return this.deferred === undefined ? result : undefined;
    } catch (error) {
      if (this.deferred === undefined) throw error;
      return undefined;
    }
  }

  end(): void {
    const reason: unknown = this.transport?.reason;
    if (isUncaughtError(reason)) {
      const detail = `${reason.message}\n\n${providerFault}`;
      this.diagnostics.error(`Unable to ${this.operation} ${this.typeName}`, detail);
    }
    clearTimeout(this.timer);
    this.transport?.removeEventListener("abort", this.stop);
    this.session.calls.delete(this);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get memberName(): string | undefined {
    return this.typeName === this.session.subject ? undefined : this.typeName;
  }

  get requestId(): string | undefined {
    return requestIdOf(this.transport);
  }

  get context(): Context {
    return { diagnostics: this.diagnostics, signal: this.signal, log: this.session.log.of(this) };
  }

  /** Throws unless the provider is configured and the call is still wanted. */
  get configuredContext(): ConfiguredContext<unknown> {
    this.signal.throwIfAborted();
    return { ...this.context, data: this.session.data, timeLimit: this.timeLimit };
  }

  /** Waits for a member, and makes its schema the one of this call. */
  async about<D extends { readonly schema: Attributes }>(member: Promise<D>): Promise<D> {
    const definition = await member;
    this.schema = definition.schema;
    return definition;
  }

  /** Starts the operation's time limit, if the schema has one. Zero lifts it. */
  limitTime(values: Value): void {
    const field = layoutOf(this.schema).timeouts;
    if (field === undefined) return;
    const limit = childOf(childOf(values, field.name), this.operation) ?? field.attribute.timeouts?.[this.operation];
    if (typeof limit !== "string") return;
    const milliseconds = Math.ceil(parseDuration(limit) ?? 0);
    if (milliseconds === 0 || milliseconds > longestTimer) return;
    this.timeLimit = milliseconds;
    const message = `The ${this.operation === "invoke" ? "action" : this.operation} did not finish within ${limit}. To allow more time, set ${field.name}.${this.operation}.`;
    this.timer = setTimeout(() => this.controller.abort(new DOMException(message, "TimeoutError")), milliseconds);
  }

  /** The value as Terraform has it. */
  decodeExactly(encoded: EncodedValue | undefined): Value {
    if (!this.decoded.has(encoded)) this.decoded.set(encoded, decodeValue(layoutOf(this.schema).type, encoded));
    return this.decoded.get(encoded) ?? null;
  }

  /** The value as hooks get it. */
  decode(encoded: EncodedValue | undefined): ValueRecord | null {
    const value = forHooks(this.schema, this.decodeExactly(encoded));
    this.secrets.add(this.schema, value);
    return value as ValueRecord | null;
  }

  /** For a block that must be there. An absent one reads as an empty one. */
  decodeBlock(encoded: EncodedValue | undefined): ValueRecord {
    return this.decode(encoded) ?? this.conform({}, "saved");
  }

  /** `model` and `prior` are as in `forTerraform`. */
  encode(value: Value, model?: EncodedValue, prior?: EncodedValue): EncodedValue {
    const { schema } = this;
    const exact = losesDetail(schema)
      ? forTerraform(schema, value, this.decodeExactly(model), this.decodeExactly(prior))
      : value;
    return encodeValue(layoutOf(schema).type, exact);
  }

  conformance(stage: Conformance["stage"]): Conformance {
    const summary = `Provider produced an invalid ${stage === "plan" ? "plan" : "result"}`;
    const report: Conformance["report"] = (path, problem) => {
      const subject = path.length === 0 ? "the whole result" : formatPath(path);
      this.diagnostics.error(
        summary,
        `In the attempt to ${this.operation} ${this.typeName}, ${subject} ${problem}.\n\n${providerFault}`,
        path,
      );
    };
    return { stage, report };
  }

  /** Checks what a hook returned. Time limits are the framework's, so they come from `source` if there is one. */
  conform(returned: unknown, stage: Conformance["stage"], source?: Value): ValueRecord {
    const { timeouts } = layoutOf(this.schema);
    const complete =
      timeouts && source !== undefined && isRecord(returned)
        ? { ...returned, [timeouts.name]: childOf(source, timeouts.name) }
        : returned;
    return conformObject(this.schema, complete, [], this.conformance(stage));
  }

  reportFaults(summary: string, faults: readonly Fault[], source: string, secret = false): void {
    for (const fault of faults) {
      this.diagnostics.error(
        summary,
        `In ${this.typeName}, ${describeFault(this.schema, fault, source, secret)}\n\n${providerFault}`,
        fault.path,
      );
    }
  }

  reportThrown(error: unknown): void {
    // `end` reports it, also for a handler that returns as if nothing had happened.
    if (isUncaughtError(error)) return;
    // Only the frames: the message reaches the user in the words that the provider chose for it.
    const frames = error instanceof Error ? error.stack?.split("\n").filter((line) => /^\s+at /.test(line)) : undefined;
    this.context.log.debug(`Unable to ${this.operation} ${this.typeName}`, { stack: frames?.join("\n") });
    for (const { summary, detail, path } of describeThrown(error, this.session.provider, this)) {
      this.diagnostics.error(summary, detail, path);
    }
  }

  /** The diagnostics for the response, from the `start`th on. */
  results(start = 0): Diagnostic[] {
    return this.diagnostics.all.slice(start).map(({ path, ...words }) => {
      const steps = toAttributePath(layoutOf(this.schema).type, path);
      return steps.length === 0 ? words : { ...words, path: steps };
    });
  }

  /** Answers a unary RPC. If `work` throws, the answer is `fallback` with the error as a diagnostic. */
  async respond<R extends object>(
    work: (call: Call) => Promise<R>,
    fallback?: Partial<R>,
  ): Promise<Partial<R> & { diagnostics: Diagnostic[] }> {
    let response: Partial<R> = fallback ?? {};
    try {
      response = await this.waitFor(() => work(this));
    } catch (error) {
      this.reportThrown(error);
    } finally {
      this.end();
    }
    return { ...response, diagnostics: this.results() };
  }
}
