import { formatPath, type Path } from "@terramox/attribute";
import type { RpcRequest, RpcResponse } from "@terramox/protocol";
import {
  equals,
  formatPath as formatAttributePath,
  type AttributePath,
  type ValueRecord,
} from "@terramox/protocol/values";
import type { AnyResource } from "../definition/erased.js";
import { Planner } from "../plan/draft.js";
import { replacePaths } from "../plan/replace.js";
import { planFaults } from "../rules/valid-plan.js";
import { layoutOf } from "../schema/layout.js";
import { toAttributePath } from "../schema/paths.js";
import type { Call } from "../server/call.js";
import { identityOf } from "../server/identity.js";
import { PrivateStore } from "../server/private-state.js";

type Response = RpcResponse<"planResourceChange">;

/**
 * Terraform's proposed state is not used: it pairs list elements by position and set elements without their defaults.
 * The plan is made from the configuration and the prior state.
 */
export async function planResourceChange(call: Call, request: RpcRequest<"planResourceChange">): Promise<Response> {
  const { session } = call;
  const resource = await call.about(session.resources.get(request.typeName));
  const [config, prior] = [call.decode(request.config), call.decode(request.priorState)];
  const privateState =
    prior === null
      ? PrivateStore.forCreatePlan(resource.privateState, request.priorPrivate)
      : new PrivateStore(resource.privateState, request.priorPrivate);
  const common = { ...call.context, data: session.dataIfReady, privateState };
  const respond = (plan: ValueRecord | null, replace: readonly Path[]): Response => ({
    plannedState: call.encode(plan, request.config),
    requiresReplace: prior === null ? [] : toReplacePaths(resource, replace),
    plannedPrivate: privateState.bytes,
    plannedIdentity: identityOf(call, resource, prior) ?? (prior === null ? undefined : request.priorIdentity),
    deferred: session.deferral(request.clientCapabilities),
  });

  if (config === null) {
    if (prior !== null)
      await resource.plan?.({ ...common, action: "delete", prior, config, plan: null, draft: null, replace: [] });
    return respond(null, []);
  }

  const { plan, draft, replace } = await makePlan(call, resource, config, prior, privateState);
  if (call.diagnostics.hasErrors) return {};
  const change = { ...common, config, plan, draft, replace };
  const decision = await resource.plan?.(
    prior === null
      ? { ...change, action: "create", prior }
      : {
          ...change,
          action: replace.length > 0 ? "replace" : isSame(resource, plan, prior) ? "no-op" : "update",
          prior,
        },
  );
  const final =
    decision?.plan === undefined || decision.plan === plan ? plan : call.conform(decision.plan, "plan", config);
  if (call.diagnostics.hasErrors) return {};
  call.reportFaults(
    "Provider produced an invalid plan",
    planFaults(resource.schema, prior, config, final),
    "configuration",
  );
  return respond(final, [
    ...(decision?.replace ?? replace),
    ...changesWithoutUpdate(resource, final === plan ? draft : final, prior),
  ]);
}

async function makePlan(
  call: Call,
  resource: AnyResource,
  config: ValueRecord,
  prior: ValueRecord | null,
  privateState: PrivateStore,
) {
  const { schema, normalize } = resource;
  const planner = new Planner(call.diagnostics, call.conformance("plan"), new Set(privateState.configured));
  let draft = planner.draft(schema, config, prior);
  if (normalize !== undefined)
    draft = call.conform(await normalize({ ...call.context, config, prior, plan: draft }), "plan", config);
  if (prior === null || isSame(resource, draft, prior)) return { plan: draft, draft, replace: [] };
  const forced = changesWithoutUpdate(resource, draft, prior);
  // Without an update handler, nothing runs for a new time limit, so nothing could fill in an unknown.
  if (resource.update === undefined && forced.length === 0) return { plan: draft, draft, replace: [] };
  const replace = [...replacePaths(schema, { config, prior, plan: draft }, call.diagnostics), ...forced];
  return { plan: planner.withUnknowns(draft), draft, replace };
}

function isSame({ schema }: AnyResource, a: ValueRecord, b: ValueRecord): boolean {
  return equals(layoutOf(schema).type, a, b);
}

/** A resource that cannot be updated is replaced by any change but that of a time limit. */
function changesWithoutUpdate({ schema, update }: AnyResource, plan: ValueRecord, prior: ValueRecord | null): Path[] {
  if (update !== undefined || prior === null) return [];
  return layoutOf(schema)
    .fields.filter(
      ({ name, attribute }) => !attribute.timeouts && !equals(attribute.type, plan[name] ?? null, prior[name] ?? null),
    )
    .map(({ name }) => [name]);
}

function toReplacePaths({ schema }: AnyResource, paths: readonly Path[]): AttributePath[] {
  const byText = new Map<string, AttributePath>();
  for (const path of paths) {
    const steps = toAttributePath(layoutOf(schema).type, path);
    if (steps.length === 0)
      throw new TypeError(`The plan asks to replace because of "${formatPath(path)}", which is not in the schema.`);
    byText.set(formatAttributePath(steps), steps);
  }
  return [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, steps]) => steps);
}
