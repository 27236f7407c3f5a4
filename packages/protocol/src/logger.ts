/** From the most to the least talkative. */
const levels = ["trace", "debug", "info", "warn", "error"] as const;

/** A level of Terraform's log. */
export type LogLevel = (typeof levels)[number];

type Fields = Readonly<Record<string, unknown>>;

/** Writes to Terraform's log. Fields must not hold secrets: nothing is masked. */
export type Logger = { readonly [Level in LogLevel]: (message: string, fields?: Fields) => void } & {
  /** For skipping work that only a log line needs. */
  readonly isEnabled: (level: LogLevel) => boolean;
};

/** Options of `createLogger`. */
export interface LoggerOptions {
  /** The lowest level to write. By default, what `TF_LOG_PROVIDER` or else `TF_LOG` asks for. */
  readonly level?: LogLevel | "off";
  /** Receives each line with its newline. By default, stderr. */
  readonly write?: (line: string) => void;
}

/** Makes a logger that writes the JSON lines that Terraform reads. A level that is off costs an empty call. */
export function createLogger(module: string, options: LoggerOptions = {}): Logger {
  const { level: lowest = levelFromEnvironment(), write = (line) => void process.stderr.write(line) } = options;
  const isEnabled = (level: LogLevel): boolean => lowest !== "off" && levels.indexOf(level) >= levels.indexOf(lowest);
  const at = (level: LogLevel): Logger[LogLevel] =>
    isEnabled(level) ? (message, fields) => write(formatLine(module, level, message, fields)) : () => {};
  return { trace: at("trace"), debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error"), isEnabled };
}

export function levelFromEnvironment(): LogLevel | "off" {
  const wanted = (process.env.TF_LOG_PROVIDER || process.env.TF_LOG || "off").toLowerCase();
  // Terraform takes any other word, such as JSON, for trace.
  return wanted === "off" ? "off" : (levels.find((level) => level === wanted) ?? "trace");
}

function formatLine(module: string, level: LogLevel, message: string, fields: Fields | undefined): string {
  // Terraform wants exactly six fraction digits, and crashes if one of these is not a string.
  const timestamp = new Date().toISOString().replace("Z", "000Z");
  const reserved = { "@level": level, "@message": String(message), "@module": module, "@timestamp": timestamp };
  try {
    return `${JSON.stringify({ ...fields, ...reserved }, printable)}\n`;
  } catch {
    return `${JSON.stringify({ ...reserved, fields: "not printable as JSON" })}\n`;
  }
}

function printable(_key: string, value: unknown): unknown {
  return value instanceof Error || typeof value === "bigint" ? String(value) : value;
}
