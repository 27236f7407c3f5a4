import { hasDynamic, type BigNumber, type Dynamic, type Type } from "@terramox/protocol/values";
import { SchemaError } from "./schema-error.js";

type Shape =
  | { readonly kind: "string" | "number" | "bigNumber" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly element: ValueType }
  | { readonly kind: "tuple"; readonly elements: readonly ValueType[] }
  | { readonly kind: "object"; readonly fields: Readonly<Record<string, ValueType>> };

/** The type of an element, a function's parameter or a function's result. It has no options of its own. */
export type ValueType<T = unknown> = Shape & {
  readonly type: Type;
  readonly nullable: boolean;
  /** Exists for the compiler only. */
  readonly "~value"?: { readonly value: T };
};

/** The JavaScript type of the values of a `ValueType`. */
export type TypeOf<V extends ValueType> = NonNullable<V["~value"]>["value"];

export type TypesOf<V extends readonly ValueType[] | Readonly<Record<string, ValueType>>> = {
  readonly [K in keyof V]: V[K] extends ValueType ? TypeOf<V[K]> : never;
};

function create<T>(shape: Shape, type: Type): ValueType<T> {
  return { ...shape, type, nullable: false };
}

function collection<T>(kind: "list" | "set" | "map", element: ValueType): ValueType<T> {
  if (hasDynamic(element.type)) {
    throw new SchemaError(
      `The elements of a ${kind} share one type, so none can be dynamic. Make the whole value dynamic.`,
    );
  }
  return create({ kind, element }, [kind, element.type]);
}

/** Value types. A null in a configuration is refused unless its type is wrapped in `nullable`. */
export const types = {
  string: create<string>({ kind: "string" }, "string"),
  /** A number that a double can carry. Any other is refused, never rounded. */
  number: create<number>({ kind: "number" }, "number"),
  /** A number of any precision. */
  bigNumber: create<number | BigNumber>({ kind: "bigNumber" }, "number"),
  bool: create<boolean>({ kind: "bool" }, "bool"),
  dynamic: create<Dynamic>({ kind: "dynamic" }, "dynamic"),
  list: <T>(element: ValueType<T>): ValueType<readonly T[]> => collection("list", element),
  set: <T>(element: ValueType<T>): ValueType<readonly T[]> => collection("set", element),
  map: <T>(element: ValueType<T>): ValueType<Readonly<Record<string, T>>> => collection("map", element),
  tuple: <const E extends readonly ValueType[]>(elements: E): ValueType<TypesOf<E>> =>
    create({ kind: "tuple", elements }, ["tuple", elements.map((element) => element.type)]),
  object: <F extends Readonly<Record<string, ValueType>>>(fields: F): ValueType<TypesOf<F>> =>
    create({ kind: "object", fields }, ["object", typesByName(fields)]),
  nullable: <T>(type: ValueType<T>): ValueType<T | null> => ({ ...type, nullable: true }),
} as const;

export function typesByName(members: Readonly<Record<string, { readonly type: Type }>>): Record<string, Type> {
  return Object.fromEntries(Object.entries(members).map(([name, member]) => [name, member.type]));
}
