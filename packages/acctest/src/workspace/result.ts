import {
  describeDiagnostics,
  toDiagnostics,
  unmetExpectations,
  type Diagnostic,
  type ExpectedDiagnostics,
  type RawDiagnostic,
} from "./diagnostics.js";
import type { ProcessResult } from "./process.js";

/** One line of the CLI's machine-readable output. */
export interface CliEvent {
  readonly type: string;
  readonly "@message": string;
  readonly [field: string]: unknown;
}

export interface CommandResult extends ProcessResult {
  readonly ok: boolean;
  /** Filled by commands that ran with `-json`, as are `errors` and `warnings`. */
  readonly events: readonly CliEvent[];
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  /** The command's `TF_LOG` output, if the `log` option asked for it. */
  readonly log: string;
}

/** By default a command throws if it fails, and warnings are not checked. */
export interface Expectations {
  /** The command must fail, with these errors among others. */
  readonly error?: ExpectedDiagnostics;
  /** The command must give these warnings among others, or with `[]` none. */
  readonly warning?: ExpectedDiagnostics;
  /** Return the result even if the command fails. */
  readonly allowFailure?: boolean;
}

/** A command did not end as expected. */
export class CommandError extends Error {
  override readonly name = "CommandError";
  declare readonly result: CommandResult;

  constructor(message: string, result: CommandResult) {
    super(message);
    // Not enumerable: test runners print an error's fields, and the message already says what matters.
    Object.defineProperty(this, "result", { value: result });
  }
}

export function toResult(run: ProcessResult, args: readonly string[], directory: string, log: string): CommandResult {
  const events = args.includes("-json") ? parseEvents(run.stdout) : [];
  const raw =
    args[0] === "validate" && args.includes("-json") && run.stdout.startsWith("{")
      ? (JSON.parse(run.stdout) as { diagnostics: RawDiagnostic[] }).diagnostics
      : events.flatMap((event) => (event.type === "diagnostic" ? [event.diagnostic as RawDiagnostic] : []));
  const diagnostics = args.includes("-json") ? toDiagnostics(raw, directory) : parseText(run.stdout + run.stderr);
  return {
    ...run,
    ok: run.exitCode === 0 || (run.exitCode === 2 && args.includes("-detailed-exitcode")),
    events,
    errors: diagnostics.filter(({ severity }) => severity === "error"),
    warnings: diagnostics.filter(({ severity }) => severity === "warning"),
    log,
  };
}

function parseEvents(stdout: string): CliEvent[] {
  // A killed CLI can leave half a line.
  const lines = stdout.split("\n").filter((line) => line.startsWith('{"@level"') && line.endsWith("}"));
  return lines.map((line) => JSON.parse(line) as CliEvent);
}

/** For commands with no JSON form, such as `import`. The CLI wraps the detail, so its lines are joined again. */
function parseText(output: string): Diagnostic[] {
  const found = output.matchAll(/^(Error|Warning): (.*)\n([\s\S]*?)(?=^(?:Error|Warning): |(?![\s\S]))/gm);
  const raw = [...found].map(([, severity, summary = "", detail = ""]): RawDiagnostic => {
    return {
      severity: severity === "Error" ? "error" : "warning",
      summary,
      detail: detail.replace(/\s+/g, " ").trim(),
    };
  });
  return toDiagnostics(raw, ".");
}

/** Throws a `CommandError` unless the result meets the expectations. */
export function checkResult(command: string, result: CommandResult, expected: Expectations): void {
  const mustFail = expected.error !== undefined && [expected.error].flat().length > 0;
  const problems: string[] = [];
  if (mustFail && result.ok) problems.push("It succeeded, but an error was expected.");
  else if (mustFail) problems.push(...unmetExpectations(expected.error, result.errors, "error"));
  else if (!result.ok && !expected.allowFailure) problems.push(`It failed with exit code ${result.exitCode}.`);
  if (expected.warning !== undefined) problems.push(...unmetExpectations(expected.warning, result.warnings, "warning"));
  if (problems.length === 0) return;

  const diagnostics = describeDiagnostics([...result.errors, ...result.warnings]);
  // With -json, stderr holds only what is not a diagnostic: a provider's crash, say.
  const rest = result.events.length > 0 || diagnostics === "" ? result.stderr : "";
  throw new CommandError(`${command}: ${problems.join(" ")}\n\n${diagnostics}\n${rest}`.trimEnd(), result);
}
