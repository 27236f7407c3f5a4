import type { Attributes } from "@terramox/attribute";
import type { RpcRequest, RpcResponse } from "@terramox/protocol";
import { equals, type ValueRecord } from "@terramox/protocol/values";
import { layoutOf } from "../schema/layout.js";
import type { Call } from "../server/call.js";
import { defaultOf } from "../values/defaults.js";
import { mapObjects } from "../values/objects.js";

export async function generateResourceConfig(
  call: Call,
  request: RpcRequest<"generateResourceConfig">,
): Promise<RpcResponse<"generateResourceConfig">> {
  const { schema, generateConfig } = await call.about(call.session.resources.get(request.typeName));
  const state = call.decodeBlock(request.state);
  const config = call.conform(toConfig(schema, state), "config");
  if (generateConfig === undefined) return { config: call.encode(config) };
  return { config: call.encode(call.conform(await generateConfig({ ...call.context, state, config }), "config")) };
}

/** Leaves out what cannot be configured, what equals its default, and a deprecated value that stays without it. */
function toConfig(attributes: Attributes, state: ValueRecord): ValueRecord {
  const { fields, nulls } = layoutOf(attributes);
  const config = { ...nulls };
  for (const { name, attribute } of fields) {
    const { nested, computed, optional, deprecated } = attribute;
    const value = state[name] ?? null;
    if (value === null || (computed && (!optional || deprecated !== undefined))) continue;
    if (equals(attribute.type, value, defaultOf(attribute))) continue;
    config[name] = nested ? mapObjects(nested, value, (object) => toConfig(nested.attributes, object)) : value;
  }
  return config;
}
