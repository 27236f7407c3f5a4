import { classify } from "../errors/classify.js";
import { isPveError, messageOf, PveError, type PveErrorCode, type PveErrorDetails } from "../errors/error.js";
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

function answered(answer: Exchange & { kind: "answer" }, context: CallContext): { envelope: Envelope } | Failure {
  const { status, statusText, text } = answer;
  const { call, redact } = context;
  const envelope = parseEnvelope(text);
  if (envelope && status === 200) return { envelope };

  // Proxmox gives some errors in the status line alone.
  const reason = typeof envelope?.message === "string" ? envelope.message.trim() : statusText;
  function failure(code: PveErrorCode, details: PveErrorDetails = {}, words = reason): Failure {
    const retry = code === "node_unreachable" && reason === "Connection refused";
    return { error: new PveError(code, redact(words), { call, status, ...details }), retry };
  }

  if (status === 401) return failure("unauthorized");
  if (status === 595) return failure("node_unreachable", {}, `the node cannot be reached (${reason})`);
  if (status > 595) return unclear("no_answer", `Proxmox answered ${status} ${reason}`, true, context, status);

  const isPage = /^\s*</.test(text);
  if (envelope ? status >= 400 : !isPage && [400, 403, 500, 501].includes(status)) {
    const { code, parameters, ...details } = classify(reason, textsOf(envelope?.errors));
    const fallback = ({ 400: "invalid_parameter", 403: "forbidden", 501: "not_implemented" } as const)[status];
    return failure(code ?? fallback ?? "refused", { ...details, parameters: textsOf(parameters, redact) });
  }

  const body = isPage ? "an HTML page" : text === "" ? "an empty body" : "a body that is not the API's JSON";
  const problem = `the answer is ${status} ${statusText} with ${body}`;
  if (status >= 300 && status < 500) return failure("bad_response", {}, problem);
  return unclear("bad_response", problem, status >= 502 && status <= 504, context, status);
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
