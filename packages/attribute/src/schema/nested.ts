import { hasDynamic, type Type } from "@terramox/protocol/values";
import type { AnyAttribute, Attribute, Attributes, Nested, Nesting } from "./attribute.js";
import { checkMembers, declare } from "./declare.js";
import type { Input, KnownConfig, Planned, State } from "./infer.js";
import type { CommonOptions, Declared, Only, Options } from "./options.js";
import { SchemaError } from "./schema-error.js";
import { typesByName } from "./value-type.js";

type Held<N extends Nesting, T> = N extends "list" | "set"
  ? readonly T[]
  : N extends "map"
    ? Readonly<Record<string, T>>
    : T;

interface Keyed<N extends Nesting, A> {
  /**
   * The child that identifies an element. An edited element then keeps its computed values. Without a key, only an
   * element whose configuration is unchanged keeps them. Position never decides.
   */
  readonly key?: N extends "list" | "set" ? keyof A & string : never;
}

type NestedOptions<N extends Nesting, A extends Attributes> = Options<Held<N, State<A>>, Held<N, KnownConfig<A>>> &
  Keyed<N, A>;

type BlockOptions<N extends Nesting, A extends Attributes> = CommonOptions<Held<N, State<A>>, Held<N, KnownConfig<A>>> &
  Keyed<N, A> & {
    /** The block must be written, at least once. */
    readonly required?: N extends "group" ? never : true;
  };

type NestedConstructor<N extends Nesting> = <A extends Attributes, const O extends NestedOptions<N, A>>(
  attributes: A,
  options: Only<O, NestedOptions<N, A>>,
) => Declared<O, Held<N, State<A>>, Held<N, Planned<A>>, Held<N, KnownConfig<A>>, Held<N, Input<A>>>;

type Absent<N, O> = N extends "single" ? (O extends { readonly required: true } ? never : null) : never;

type BlockConstructor<N extends Nesting> = <A extends Attributes, const O extends BlockOptions<N, A>>(
  attributes: A,
  options?: Only<O, BlockOptions<N, A>>,
) => Attribute<
  Held<N, State<A>> | Absent<N, O>,
  Held<N, Planned<A>> | Absent<N, O>,
  Held<N, KnownConfig<A>> | Absent<N, O>,
  Held<N, Input<A>> | Absent<N, O>
>;

/** One object whose attributes have options of their own. Like all nested attributes, it needs protocol 6. */
export const nested: NestedConstructor<"single"> = (attributes, options) => nest("single", false, attributes, options);
/** A list of nested objects. */
export const nestedList: NestedConstructor<"list"> = (attributes, options) => nest("list", false, attributes, options);
/** A set of nested objects. */
export const nestedSet: NestedConstructor<"set"> = (attributes, options) => nest("set", false, attributes, options);
/** Nested objects by key. */
export const nestedMap: NestedConstructor<"map"> = (attributes, options) => nest("map", false, attributes, options);

/** A block that is written at most once, and is null when absent. */
export const block: BlockConstructor<"single"> = (attributes, options) => nest("single", true, attributes, options);
/** A repeated block, in order. Empty when absent. */
export const blockList: BlockConstructor<"list"> = (attributes, options) => nest("list", true, attributes, options);
/** A repeated block whose order means nothing. Empty when absent. */
export const blockSet: BlockConstructor<"set"> = (attributes, options) => nest("set", true, attributes, options);
/** A repeated block with a label. Empty when absent. */
export const blockMap: BlockConstructor<"map"> = (attributes, options) => nest("map", true, attributes, options);
/** A block that is written at most once, and is an object of nulls when absent. */
export const blockGroup: BlockConstructor<"group"> = (attributes, options) => nest("group", true, attributes, options);

/** The Terraform type of an object with these attributes. Throws a `SchemaError` for a name that Terraform refuses. */
export function objectType(attributes: Attributes): Type {
  checkMembers(attributes);
  return ["object", typesByName(attributes)];
}

export function nest(nesting: Nesting, block: boolean, attributes: Attributes, all: object = {}): never {
  const { key, ...options }: { key?: string } & Partial<AnyAttribute> = all;
  const element = objectType(attributes);
  const single = nesting === "single" || nesting === "group";
  const nested = { nesting, block, attributes, key };
  const fault =
    !single && hasDynamic(element)
      ? `The elements of a ${nesting} share one type, so nothing inside them can be dynamic.`
      : faultOf(nested, options);
  if (fault !== undefined) throw new SchemaError(fault);
  return declare({ type: single ? element : [nesting, element], nested }, options);
}

function faultOf({ nesting, block, attributes, key }: Nested, parent: Partial<AnyAttribute>): string | undefined {
  if (key !== undefined) {
    if (nesting !== "list" && nesting !== "set") return "Only the elements of a list or a set need a key.";
    if (attributes[key]?.required !== true) return `The key "${key}" must name a required attribute of the element.`;
    if (attributes[key].writeOnly) return `The key "${key}" cannot be write-only: no state would have it.`;
  }
  if (nesting === "group" && parent.required === true) return "A group is always present, so it cannot be required.";
  const rules: readonly (readonly [applies: boolean, breaks: (child: AnyAttribute) => boolean, reason: string])[] = [
    [!block, (child) => child.nested?.block === true, "is a block, which a nested attribute cannot hold"],
    [nesting === "set", (child) => child.writeOnly, "is write-only, which nothing inside a set can be"],
    [parent.computed === true, (child) => child.writeOnly, "is write-only, so its parent cannot be computed"],
    [parent.default !== undefined, (child) => child.writeOnly, "is write-only, so its parent cannot have a default"],
    [parent.writeOnly === true, (child) => !child.writeOnly, "must be write-only, as its parent is"],
    [
      parent.computed === true && parent.optional !== true,
      (child) => child.required || child.optional,
      "can never be configured, because its parent is only computed",
    ],
  ];
  for (const [applies, breaks, reason] of rules) {
    const name = applies ? findDescendant(attributes, breaks) : undefined;
    if (name !== undefined) return `"${name}" ${reason}.`;
  }
  return undefined;
}

function findDescendant(attributes: Attributes, test: (attribute: AnyAttribute) => boolean): string | undefined {
  for (const [name, attribute] of Object.entries(attributes)) {
    if (test(attribute)) return name;
    const below = attribute.nested && findDescendant(attribute.nested.attributes, test);
    if (below !== undefined) return `${name}.${below}`;
  }
  return undefined;
}
