import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { inspect } from "node:util";
import { attributePathAt } from "./attribute-path.js";

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
  /** The resource instance or provider configuration that it is about. */
  readonly address?: string;
  /** The argument that the CLI points at, such as `disk.scsi0.size`. Some CLIs stop at the outermost name. */
  readonly attribute?: string;
  /** The source lines that the CLI shows. */
  readonly code?: string;
}

/** Text, or a pattern, that the summary or the detail must hold; or conditions on single fields. */
export type DiagnosticMatcher =
  | string
  | RegExp
  | {
      readonly summary?: string | RegExp;
      readonly detail?: string | RegExp;
      readonly address?: string;
      /** Matches this attribute and whatever is inside it. */
      readonly attribute?: string;
    };

/** One or more diagnostics. `[]` stands for none at all. */
export type ExpectedDiagnostics = DiagnosticMatcher | readonly DiagnosticMatcher[];

export interface RawDiagnostic extends Pick<Diagnostic, "severity" | "summary" | "detail" | "address"> {
  readonly range?: { readonly filename: string; readonly start: { readonly byte: number } };
  readonly snippet?: { readonly code: string };
}

/** Reads the CLI's JSON diagnostics, without the warning that the workspace's own `dev_overrides` causes. */
export function toDiagnostics(raw: readonly RawDiagnostic[], directory: string): Diagnostic[] {
  return raw
    .filter(({ summary }) => summary !== "Provider development overrides are in effect")
    .map(({ severity, summary, detail, address, range, snippet }) => {
      const attribute = range && attributeOf(resolve(directory, range.filename), range.start.byte);
      return { severity, summary, detail, address, attribute, code: snippet?.code };
    });
}

function attributeOf(file: string, byte: number): string | undefined {
  if (!existsSync(file) || file.endsWith(".json")) return undefined;
  const bytes = readFileSync(file);
  return attributePathAt(bytes.toString(), bytes.subarray(0, byte).toString().length);
}

export function describeDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return diagnostics
    .map(({ severity, summary, detail, address, attribute }) => {
      const place = [address, attribute].filter((part) => part !== undefined).join(", ");
      return `${severity}: ${summary}${place && ` (${place})`}${detail && `\n${detail}`.replaceAll("\n", "\n  ")}`;
    })
    .join("\n");
}

/** Says how the diagnostics of one severity fall short of what was expected; empty if they do not. */
export function unmetExpectations(expected: ExpectedDiagnostics, found: readonly Diagnostic[], noun: string): string[] {
  const matchers = [expected].flat();
  if (matchers.length === 0 && found.length > 0) return [`Expected no ${noun}.`];
  return matchers
    .filter((matcher) => !found.some((diagnostic) => matches(diagnostic, matcher)))
    .map((matcher) => `No ${noun} matches ${inspect(matcher)}.`);
}

function matches(diagnostic: Diagnostic, matcher: DiagnosticMatcher): boolean {
  if (typeof matcher === "string" || matcher instanceof RegExp) {
    return holds(`${diagnostic.summary}\n${diagnostic.detail}`, matcher);
  }
  const { summary = "", detail = "", address, attribute } = matcher;
  return (
    holds(diagnostic.summary, summary) &&
    holds(diagnostic.detail, detail) &&
    (address === undefined || diagnostic.address === address) &&
    (attribute === undefined || `${diagnostic.attribute}.`.startsWith(`${attribute}.`))
  );
}

function holds(text: string, part: string | RegExp): boolean {
  return typeof part === "string" ? text.includes(part) : text.search(part) >= 0;
}
