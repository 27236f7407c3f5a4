import { formatPath } from "@terramox/attribute";
import { decodeValue, encodeValue, equals, type EncodedValue, type ValueRecord } from "@terramox/protocol/values";
import type { AnyResource } from "../definition/erased.js";
import { layoutOf } from "../schema/layout.js";
import { conformObject } from "../values/conform.js";
import { childOf, show } from "../values/objects.js";
import type { Call } from "./call.js";

/**
 * The identity of a state, if the resource has one and the state says enough. It must agree with `previous`, unless it
 * is mutable. Never throws, since the state has to reach Terraform in any case.
 */
export function identityOf(
  call: Call,
  { identity }: AnyResource,
  state: ValueRecord | null,
  previous?: EncodedValue,
): EncodedValue | undefined {
  if (identity === undefined || state === null) return undefined;
  const { type, fields } = layoutOf(identity.schema);
  try {
    const report = (path: readonly (string | number)[], problem: string): never => {
      throw new TypeError(`In the identity, ${formatPath(path)} ${problem}.`);
    };
    const value = conformObject(identity.schema, identity.from(state), [], { stage: "partial", report });
    if (fields.some(({ name, attribute }) => attribute.required && value[name] === null)) return previous;
    if (fields.every(({ name }) => value[name] === null)) return previous;
    const before = identity.mutable === true ? null : decodeValue(type, previous);
    const changed = fields.find(
      ({ name, attribute }) =>
        childOf(before, name) !== null && !equals(attribute.type, childOf(before, name), childOf(value, name)),
    );
    if (changed === undefined) return encodeValue(type, value);
    const [was, is] = [before, value].map((side) => show(childOf(side, changed.name)));
    call.diagnostics.error(
      "Resource identity changed",
      `The identity of this ${call.typeName} had ${changed.name} = ${was}, and now has ${is}. Either this is another object, ` +
        "which `terraform state rm` and an import put right, or the provider should declare the identity mutable.",
    );
  } catch (error) {
    call.reportThrown(error);
  }
  return previous;
}
