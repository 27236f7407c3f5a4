import type { CliEvent, CommandResult } from "./result.js";
import { lookUp, type Values } from "./state.js";

/** Stands in a plan's `after` for a value that is known only after apply. */
export const UNKNOWN = "(known after apply)";

/** An import or a move that also changes the object counts as that change. */
export type Action = "create" | "update" | "replace" | "delete" | "read" | "import" | "move" | "remove";

/** What is planned for each address. Addresses with nothing to do are left out. */
export type Actions = Readonly<Record<string, Action>>;

export interface Change {
  /** The refreshed state; empty for a new object. */
  readonly before: Values;
  /** The planned values, with `UNKNOWN` in place of unknown ones; empty for a destroyed object. */
  readonly after: Values;
  /** The dotted paths of the attributes that force a replacement. */
  readonly replacePaths: readonly string[];
  /** One line for each attribute that changes, such as `cpu.cores: 2 -> 4`. */
  readonly differences: readonly string[];
}

export interface Plan extends CommandResult {
  readonly actions: Actions;
  /** Whether the CLI found nothing to do, to resources or to outputs. */
  readonly empty: boolean;
  /** The saved plan. */
  readonly file: string;
  /** The whole of `show -json`. This, `change` and `describe` share one more CLI launch, made on first use. */
  readonly json: () => Promise<Values>;
  /** Throws if the address is not in the plan. */
  readonly change: (address: string) => Promise<Change>;
  /** Every planned change, attribute by attribute. */
  readonly describe: () => Promise<string>;
}

interface RawChange {
  readonly actions: readonly string[];
  readonly before: unknown;
  readonly after: unknown;
  readonly after_unknown?: unknown;
  readonly replace_paths?: (string | number)[][];
}

interface PlanFile {
  readonly resource_changes?: { address: string; change: RawChange }[];
  readonly output_changes?: Record<string, RawChange>;
}

export function actionsOf(events: readonly CliEvent[]): Actions {
  const changes = events
    .filter(({ type }) => type === "planned_change")
    .map(({ change }) => change as { resource: { addr: string }; action: Action | "noop" });
  return Object.fromEntries(
    changes.flatMap(({ resource, action }) => (action === "noop" ? [] : [[resource.addr, action]])),
  );
}

export function toPlan(result: CommandResult, file: string, show: () => Promise<string>): Plan {
  const actions = actionsOf(result.events);
  let shown: Promise<PlanFile> | undefined;
  const json = (): Promise<PlanFile> => (shown ??= show().then((text) => JSON.parse(text) as PlanFile));

  async function change(address: string): Promise<Change> {
    const changes = (await json()).resource_changes ?? [];
    return toChange(lookUp(Object.fromEntries(changes.map((item) => [item.address, item.change])), address, "plan"));
  }

  async function describe(): Promise<string> {
    const lines: string[] = [];
    for (const [address, action] of Object.entries(actions)) {
      const { differences, replacePaths } = await change(address);
      const cause = replacePaths.length > 0 ? ` (because of ${replacePaths.join(", ")})` : "";
      lines.push(`${address}: ${action}${cause}`);
      if (action === "update" || action === "replace") lines.push(...differences.map((line) => `  ${line}`));
    }
    for (const [name, { before, after, after_unknown }] of Object.entries((await json()).output_changes ?? {})) {
      lines.push(...differencesOf(before, withUnknowns(after, after_unknown), `output.${name}`));
    }
    return lines.join("\n");
  }

  return { ...result, actions, empty: result.exitCode === 0, file, json, change, describe };
}

function toChange(raw: RawChange): Change {
  const before = (raw.before ?? {}) as Values;
  const after = (withUnknowns(raw.after, raw.after_unknown) ?? {}) as Values;
  const replacePaths = (raw.replace_paths ?? []).map((path) => path.join("."));
  return { before, after, replacePaths, differences: differencesOf(before, after) };
}

export function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function withUnknowns(value: unknown, unknown: unknown): unknown {
  if (unknown === true) return UNKNOWN;
  if (!isContainer(value) || !isContainer(unknown)) return value;
  if (Array.isArray(value)) return value.map((item, index) => withUnknowns(item, unknown[index]));
  const keys = Object.keys({ ...value, ...unknown });
  return Object.fromEntries(keys.map((key) => [key, withUnknowns(value[key], unknown[key])]));
}

/** One line for each place where two JSON values differ. */
export function differencesOf(before: unknown, after: unknown, path = ""): string[] {
  if (isContainer(before) && isContainer(after)) {
    const keys = Object.keys({ ...before, ...after });
    return keys.flatMap((key) => differencesOf(before[key], after[key], path ? `${path}.${key}` : key));
  }
  const [from, to] = [before, after].map((value) => (value === UNKNOWN ? value : JSON.stringify(value ?? null)));
  return from === to ? [] : [`${path}: ${from} -> ${to}`];
}
