import type { Path } from "@terramox/attribute";
import type { RpcResponse } from "@terramox/protocol";
import {
  equals,
  formatPath,
  isWhollyKnown,
  type AttributePath,
  type EncodedValue,
  type Type,
  type Value,
  type ValueRecord,
} from "@terramox/protocol/values";
import { planFaults } from "../rules/valid-plan.js";
import { layoutOf } from "../schema/layout.js";
import { fromAttributePath, typeAt } from "../schema/paths.js";
import { childOf, isList, isRecord } from "../values/objects.js";
import type { Codec } from "./codec.js";
import { clientCapabilities, type Command } from "./command.js";
import { propose } from "./proposed.js";
import { writeOnlyValues } from "./stored.js";

/** What a plan does to one resource. */
export type ChangeAction = "create" | "update" | "replace" | "delete" | "no-op";

/** A resource instance, as a state file has it. */
export interface Instance {
  readonly state: ValueRecord;
  readonly privateBytes: Uint8Array | undefined;
  readonly identity: EncodedValue | undefined;
  readonly tainted: boolean;
}

export interface Change {
  readonly action: ChangeAction;
  readonly planned: ValueRecord | null;
  readonly replace: readonly Path[];
  readonly response: RpcResponse<"planResourceChange">;
}

/** Validates and plans one object. A replacement is planned a second time, as a create. */
export async function planChange(
  command: Command,
  codec: Codec,
  instance: Instance | undefined,
  config: ValueRecord,
): Promise<Change> {
  const { typeName, attributes } = codec;
  await command.call("validateResourceConfig", { typeName, config: codec.encode(config), clientCapabilities });
  const ask = async (prior: ValueRecord | null, priorPrivate?: Uint8Array, priorIdentity?: EncodedValue) => {
    const response = await command.call("planResourceChange", {
      ...{ typeName, priorPrivate, priorIdentity, clientCapabilities },
      config: codec.encode(config),
      priorState: codec.encode(prior),
      proposedNewState: codec.encode(propose(attributes, prior, config)),
    });
    const planned = codec.decode(response.plannedState);
    codec.requireNoWriteOnly(planned, "plan");
    if (response.legacyTypeSystem !== true)
      codec.requireNoFaults(planFaults(attributes, prior, config, planned), "plan", "configuration");
    return { planned, response };
  };

  if (instance === undefined || instance.tainted)
    return { ...(await ask(null)), action: instance ? "replace" : "create", replace: [] };
  const { state } = instance;
  const first = await ask(state, instance.privateBytes, instance.identity);
  const writeOnly = writeOnlyValues(attributes, config).map((path) => path.join());
  const replace = (first.response.requiresReplace ?? [])
    .filter(
      (path) => differsAt(codec, path, state, first.planned) || writeOnly.includes(fromAttributePath(path).join()),
    )
    .map(fromAttributePath);
  if (replace.length > 0) return { ...(await ask(null, first.response.plannedPrivate)), action: "replace", replace };
  return { ...first, action: equals(layoutOf(attributes).type, state, first.planned) ? "no-op" : "update", replace };
}

function differsAt(codec: Codec, path: AttributePath, prior: Value, planned: Value): boolean {
  let type: Type | undefined = layoutOf(codec.attributes).type;
  let sides: readonly Value[] = [prior, planned];
  for (const step of fromAttributePath(path)) {
    type = type === undefined || typeof type === "string" ? undefined : typeAt(type, step);
    const found = sides.some((side) => (isRecord(side) || isList(side) ? Object.hasOwn(side, step) : side !== null));
    if (!found) codec.violation("plan", `It asks to replace because of ${formatPath(path)}, which does not exist.`);
    sides = sides.map((side) => childOf(side, step));
  }
  const [before = null, after = null] = sides;
  return !isWhollyKnown(after) || !equals(type ?? "dynamic", before, after);
}
