import { classify, type Classified } from "../errors/classify.js";
import { precedesAnyWrite } from "../errors/effect.js";
import { isPveError, messageOf, PveError, type PveErrorCode } from "../errors/error.js";
import type { Redact } from "../errors/redact.js";
import type { Exchange } from "../http/exchange.js";

/** The JSON of an answer. Lists that come in pages have `total`. */
export interface Envelope {
  readonly data: unknown;
  readonly total?: unknown;
  readonly message?: unknown;
  readonly errors?: unknown;
}

export interface Failure {
  readonly error: PveError;
  /** Whether the same request is both safe to send again and likely to fare better. */
  readonly retry: boolean;
  /** Set if a proxy is busy: how long it wants to be left alone, or 0 if it does not say. */
  readonly busyMs?: number;
}

export interface CallContext {
  readonly call: string;
  /** Whether carrying the request out twice does no harm. */
  readonly repeatable: boolean;
  readonly redact: Redact;
}

const PASSING_FAULTS = ["ECONNREFUSED", "ECONNRESET", "EPIPE", "EAI_AGAIN"];

/** Turns the end of one try into the API's answer or into an error. */
export function interpret(exchange: Exchange, context: CallContext): { readonly envelope: Envelope } | Failure {
  switch (exchange.kind) {
    case "unsent":
      return unsent(exchange.error, context);
    case "lost":
      return unclear("no_answer", `no answer came (${exchange.problem})`, !exchange.timedOut, context);
    case "garbled":
      return unclear("bad_response", exchange.problem, exchange.truncated ?? false, context);
    case "answer":
      return answered(exchange, context);
  }
}

/** A read that has no usable answer has just failed. A write may have been carried out all the same. */
export function unclear(
  code: PveErrorCode,
  problem: string,
  passing: boolean,
  context: CallContext,
  status?: number,
): Failure {
  const { call, repeatable, redact } = context;
  const reason = redact(repeatable ? problem : `${problem}, so the request may or may not have taken effect`);
  const error = new PveError(repeatable ? code : "outcome_unknown", reason, { call, status });
  return { error, retry: repeatable && passing };
}

function unsent(thrown: unknown, { call, redact }: CallContext): Failure {
  const known = isPveError(thrown) ? thrown : new PveError("unreachable", messageOf(thrown));
  const { code, reason, fingerprint, cause } = known;
  const retry =
    code === "unreachable" && PASSING_FAULTS.includes((cause as NodeJS.ErrnoException | undefined)?.code ?? "");
  return { error: new PveError(code, redact(reason), { call, fingerprint, cause }), retry };
}

type Answer = Exchange & { readonly kind: "answer" };

const CODE_OF_STATUS: Readonly<Record<number, PveErrorCode>> = {
  400: "invalid_parameter",
  401: "unauthorized",
  403: "forbidden",
  501: "not_implemented",
};

function answered(answer: Answer, context: CallContext): { envelope: Envelope } | Failure {
  const { status, statusText, text } = answer;
  const envelope = parseEnvelope(text);
  if (envelope && status === 200) return { envelope };
  if (status === 429 || status === 503) return busy(answer, context);

  // Proxmox gives some errors in the status line alone.
  const reason = typeof envelope?.message === "string" ? envelope.message.trim() : statusText;
  if (status === 401) return refusal({ code: "unauthorized" }, reason, status, context);
  if (status === 595) {
    const { error } = refusal({ code: "node_unreachable" }, `the node cannot be reached (${reason})`, status, context);
    return { error, retry: reason === "Connection refused" };
  }
  if (status > 595) return unclear("no_answer", `Proxmox answered ${status} ${reason}`, true, context, status);
  // Proxmox notes the user before it reads a request's body, and any other request that ends meanwhile clears that.
  if (reason.endsWith("user name not set"))
    return unclear("no_answer", "Proxmox lost track of the request's user (user name not set)", true, context, status);

  const isPage = /^\s*</.test(text);
  if (envelope ? status >= 400 : !isPage && [400, 403, 500, 501].includes(status)) {
    const classified = classify(reason, textsOf(envelope?.errors));
    const code = classified.code ?? CODE_OF_STATUS[status];
    // Without the API's JSON, a 500 in words that we do not know may be a reverse proxy's, after Proxmox has acted.
    const mayBeForeign = !envelope && code === undefined;
    if (!mayBeForeign) return refusal({ ...classified, code }, reason, status, context);
  }

  const body = isPage ? "an HTML page" : text === "" ? "an empty body" : "a body that is not the API's JSON";
  const problem = `the answer is ${status} ${statusText} with ${body}`;
  if (status >= 300 && status < 500) return refusal({ code: "bad_response" }, problem, status, context);
  return unclear("bad_response", problem, status >= 500 && status <= 504, context, status);
}

function refusal(classified: Classified, reason: string, status: number, context: CallContext): Failure {
  const { call, repeatable, redact } = context;
  const { code = "refused", parameters, ...rest } = classified;
  const mayHaveActed = !repeatable && !precedesAnyWrite(classified, call, "answer");
  const details = { ...rest, call, status, mayHaveActed, parameters: textsOf(parameters, redact) };
  return { error: new PveError(code, redact(reason), details), retry: code === "task_not_started" && !mayHaveActed };
}

/**
 * Proxmox itself sends neither status. A proxy's 429 turns a request away at the door, but some proxies also answer 503
 * when they lose Proxmox's answer.
 */
function busy({ status, statusText, retryAfter = "" }: Answer, context: CallContext): Failure {
  const askedMs = /^\s*[\d.]+\s*$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  const busyMs = askedMs > 0 ? askedMs : 0;
  const wish = busyMs > 0 ? `, and asks for a pause of ${Math.ceil(busyMs / 1000)} s` : "";
  const problem = `a proxy in front of Proxmox answers ${status} ${statusText}${wish}`;
  if (status === 503) return { ...unclear("bad_response", problem, true, context, status), busyMs };
  const error = new PveError("unreachable", context.redact(problem), { call: context.call, status });
  return { error, retry: true, busyMs };
}

function parseEnvelope(text: string): Envelope | undefined {
  try {
    const json: unknown = JSON.parse(text);
    return typeof json === "object" && json !== null && "data" in json ? json : undefined;
  } catch {
    return undefined;
  }
}

/** The entries of `errors`, as text. */
export function textsOf(errors: unknown, redact: Redact = String): Record<string, string> | undefined {
  if (typeof errors !== "object" || errors === null) return undefined;
  return Object.fromEntries(Object.entries(errors).map(([name, text]) => [name, redact(String(text).trim())]));
}
