import { unescape } from "node:querystring";
import type { ApiAnswer, ApiRequest, Handler } from "../api/exchange.js";
import type { Clock } from "../core/clock.js";
import { toPredicate, Triggers, type Aim, type Armed, type RequestMatcher, type SeenRequest } from "./aim.js";

/** A request in the log. */
export interface LoggedRequest extends SeenRequest {
  /** Absent until it is answered, and for good if the connection was cut instead. */
  readonly status: number | undefined;
  /** The length of the answer's body, before any compression. */
  readonly bytes: number;
  /** On the simulator's clock, in milliseconds. */
  readonly startedAt: number;
  readonly endedAt: number | undefined;
}

/** The request waits until a hook has settled. If one throws, closing the simulator throws that error. */
export type Hook = (request: SeenRequest) => unknown;

/** What clients have sent, and hooks into what they will send. */
export interface Requests {
  /** The log, oldest first. */
  all(matcher?: RequestMatcher): LoggedRequest[];
  /** The logged requests that are not reads or logins. */
  writes(): LoggedRequest[];
  clear(): void;
  /** How many requests are waiting for their answer. */
  readonly pending: number;
  /** Runs `hook` just before the simulator acts on the request. */
  before(aim: Aim, hook: Hook): Armed;
  /** Runs `hook` after the simulator has acted on the request, and before the client gets the answer. */
  after(aim: Aim, hook: Hook): Armed;
}

export function seen({ method, path, params, headers }: ApiRequest): SeenRequest {
  const credentials = unescape(`${headers.cookie} ${headers.authorization}`);
  const [, user, token] = /PVEAuthCookie=PVE:([^:]+):|PVEAPIToken[= ]([^=]+)=/.exec(credentials) ?? [];
  return { method, path, params, caller: user ?? token };
}

function lengthOf({ body }: ApiAnswer): number {
  return Buffer.byteLength(typeof body === "string" ? body : JSON.stringify(body));
}

export class RequestControl implements Requests {
  pending = 0;
  readonly hookErrors: unknown[] = [];
  #log: LoggedRequest[] = [];
  readonly #before = new Triggers<Hook>();
  readonly #after = new Triggers<Hook>();

  constructor(
    private readonly clock: Clock,
    private readonly keepsLog: boolean,
  ) {}

  all(matcher?: RequestMatcher): LoggedRequest[] {
    return this.#log.filter(toPredicate(matcher));
  }

  writes(): LoggedRequest[] {
    return this.all(({ method, path }) => method !== "GET" && path !== "/access/ticket");
  }

  clear(): void {
    this.#log = [];
  }

  before(aim: Aim, hook: Hook): Armed {
    return this.#before.add(hook, aim);
  }

  after(aim: Aim, hook: Hook): Armed {
    return this.#after.add(hook, aim);
  }

  /** Logs what passes through to `next`. */
  logging(next: Handler): Handler {
    return async (request) => {
      const entry: LoggedRequest = {
        ...seen(request),
        status: undefined,
        bytes: 0,
        startedAt: this.clock.now(),
        endedAt: undefined,
      };
      if (this.keepsLog) this.#log.push(entry);
      this.pending++;
      const answer = await next(request);
      this.pending--;
      Object.assign(
        entry,
        { endedAt: this.clock.now() },
        answer.dropped ? {} : { status: answer.status, bytes: lengthOf(answer) },
      );
      return answer;
    };
  }

  /** Runs the hooks around `next`. */
  hooking(next: Handler): Handler {
    return async (request) => {
      await this.#run(this.#before, request);
      const answer = await next(request);
      await this.#run(this.#after, request);
      return answer;
    };
  }

  async #run(hooks: Triggers<Hook>, request: ApiRequest): Promise<void> {
    try {
      for (const hook of hooks.take(seen(request))) {
        hook.hits++;
        await hook.payload(seen(request));
      }
    } catch (error) {
      this.hookErrors.push(error);
    }
  }
}
