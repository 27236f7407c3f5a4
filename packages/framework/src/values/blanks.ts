import { hasDynamic, isDynamic, isUnknown, type Type, type Value } from "@terramox/protocol/values";
import { typeAt } from "../schema/paths.js";
import { childOf, mapElements } from "./objects.js";

// A blank is a null or an unknown. Where the schema says `dynamic` it can have a type, as an unset variable does. Hooks
// and defaults must see it as the blank that it is, while Terraform rejects a plan or a result that loses the type.

/** Takes the type off each blank that stands where the schema says `dynamic`. */
export function withBareBlanks(type: Type, value: Value): Value {
  return mapDynamics(type, value, null, bare);
}

/** Gives each such blank the type that the same blank has in `model`. */
export function withTypedBlanks(type: Type, value: Value, model: Value): Value {
  return mapDynamics(type, value, model, (own, other) =>
    (own === null && bare(other) === null) || (isUnknown(own) && isUnknown(bare(other))) ? other : own,
  );
}

function bare(value: Value): Value {
  return isDynamic(value) && (value.value === null || isUnknown(value.value)) ? value.value : value;
}

function mapDynamics(type: Type, value: Value, model: Value, change: (value: Value, model: Value) => Value): Value {
  if (type === "dynamic") return change(value, model);
  if (typeof type === "string" || !isOpen(type)) return value;
  return mapElements(value, (child, step) => {
    const inner = typeAt(type, step);
    return inner === undefined ? child : mapDynamics(inner, child, childOf(model, step), change);
  });
}

const open = new WeakMap<object, boolean>();

/** `hasDynamic`, worked out once for a type: every call asks, and most schemas have none. */
export function isOpen(type: Type): boolean {
  if (typeof type === "string") return type === "dynamic";
  let answer = open.get(type);
  if (answer === undefined) open.set(type, (answer = hasDynamic(type)));
  return answer;
}
