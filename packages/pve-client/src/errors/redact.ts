/** Takes the secrets out of a text that came from the server. */
export type Redact = (text: string) => string;

const HIDDEN = "<hidden>";
const SECRET_PARAMETER = /passw|secret|token$|ticket|keyring|encryption-key|^otp$|^input-data$/i;

// Secrets that can be told by their looks, whoever sent them: a ticket, a token, a password in a task's log, and the
// login and query of a URL.
const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/\bPVE(?::|%3A)[^\s:]{1,200}(?::|%3A)[0-9A-F]{8}(?::|%3A){2}[^\s'";]+/g, HIDDEN],
  [/(PVEAPIToken=[^\s=]{1,200}=)[^\s'"]+/g, `$1${HIDDEN}`],
  [/(-cipassword )\S+/g, `$1${HIDDEN}`],
  [/(\bhttps?:\/\/)[^\s/]{1,500}@/gi, `$1${HIDDEN}@`],
  [/(\bhttps?:\/\/[^\s?]{1,2000}\?)[^\s'"]+/gi, `$1${HIDDEN}`],
];

/** The values of the parameters whose names say that they are secret. */
export function secretParameters(params: Readonly<Record<string, unknown>> = {}): string[] {
  return Object.entries(params).flatMap(([name, value]) =>
    SECRET_PARAMETER.test(name) && typeof value === "string" ? [value] : [],
  );
}

/** Hides `secrets`, also where a server echoes them encoded. */
export function redact(text: string, secrets: readonly string[]): string {
  const spellings = secrets.flatMap(spellingsOf).filter((spelling) => spelling.trim() !== "");
  const patterns = spellings.sort((a, b) => b.length - a.length).map(patternOf);
  const known = patterns.length > 0 ? text.replace(new RegExp(patterns.join("|"), "g"), HIDDEN) : text;
  return SHAPES.reduce((result, [shape, replacement]) => result.replace(shape, replacement), known);
}

function spellingsOf(secret: string): string[] {
  const form = new URLSearchParams({ s: secret }).toString().slice(2);
  const bytes = Buffer.from(secret);
  const lines = secret.split(/\r?\n/).map((line) => line.trim());
  const percent = encodeURIComponent(bytes.toString());
  return [secret, ...lines, form, percent, bytes.toString("latin1"), JSON.stringify(secret).slice(1, -1)];
}

function patternOf(spelling: string): string {
  const escaped = spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  // A very short secret would otherwise be cut out of every word that has its letters.
  return spelling.length < 4 ? `(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])` : escaped;
}
