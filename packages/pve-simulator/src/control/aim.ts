/** A request as it arrived. */
export interface SeenRequest {
  readonly method: string;
  /** Decoded, without `/api2/json` and the query string. */
  readonly path: string;
  /** The query string and the body together. Of an upload, only the query string. */
  readonly params: Readonly<Record<string, unknown>>;
  /** The user or token that it claims to come from. */
  readonly caller: string | undefined;
}

/**
 * Picks requests. A string or a pattern is tested against `METHOD /path`. A string must match all of that,
 * and `*` in it stands for any text, slashes included.
 */
export type RequestMatcher = string | RegExp | ((request: SeenRequest) => boolean);

/** Which of the coming requests something applies to. */
export interface Aim {
  /** Any request unless given. */
  readonly when?: RequestMatcher;
  /** The first matching request to be hit, counted from 1 and from now. */
  readonly nth?: number;
  /** How many matching requests in a row are hit: 1 unless given, and `Infinity` for all. */
  readonly times?: number;
}

/** A hook or fault that waits for its requests. */
export interface Armed {
  /** How often it has taken effect. */
  readonly hits: number;
  remove(): void;
}

export function toPredicate(matcher: RequestMatcher = "*"): (request: SeenRequest) => boolean {
  if (typeof matcher === "function") return matcher;
  const pattern = typeof matcher === "string" ? fromWildcards(matcher) : matcher;
  return ({ method, path }) => `${method} ${path}`.search(pattern) >= 0;
}

function fromWildcards(text: string): RegExp {
  return new RegExp(`^${text.replace(/[^\w\s]/g, (sign) => (sign === "*" ? ".*" : `\\${sign}`))}$`);
}

/** Something aimed at requests. */
export class Trigger<T> implements Armed {
  hits = 0;
  readonly #matches: (request: SeenRequest) => boolean;
  #toSkip: number;
  #left: number;

  constructor(
    readonly payload: T,
    { when, nth = 1, times = 1 }: Aim,
  ) {
    if (!Number.isInteger(nth) || nth < 1)
      throw new RangeError(`Requests are counted from 1, so nth cannot be ${nth}.`);
    this.#matches = toPredicate(when);
    this.#toSkip = nth - 1;
    this.#left = times;
  }

  get isSpent(): boolean {
    return this.#left <= 0;
  }

  /** Counts the request, and says whether it is one to hit. */
  takes(request: SeenRequest): boolean {
    if (this.isSpent || !this.#matches(request) || this.#toSkip-- > 0) return false;
    this.#left--;
    return true;
  }

  remove(): void {
    this.#left = 0;
  }
}

/** Triggers of one kind. */
export class Triggers<T> {
  #armed: Trigger<T>[] = [];

  add(payload: T, aim: Aim): Trigger<T> {
    const trigger = new Trigger(payload, aim);
    this.#armed.push(trigger);
    return trigger;
  }

  /** Those that hit this request. */
  take(request: SeenRequest): Trigger<T>[] {
    this.#armed = this.#armed.filter((trigger) => !trigger.isSpent);
    return this.#armed.filter((trigger) => trigger.takes(request));
  }

  clear(): void {
    this.#armed = [];
  }
}
