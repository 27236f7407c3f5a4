import { objectType, type AnyAttribute, type Attributes, type Nested, type ValueType } from "@terramox/attribute";
import type { Type, ValueRecord } from "@terramox/protocol/values";

/** An attribute with its name. */
export interface Field {
  readonly name: string;
  readonly attribute: AnyAttribute;
  /** Whether a null in the configuration is not simply a null in the plan. */
  readonly fillsNull: boolean;
}

/** What is worked out once for an object's attributes, so that a call visits only the fields that concern it. */
export interface Layout {
  readonly type: Type;
  /** Without the ignored attributes, which only `type` and `ignoring` have. */
  readonly fields: readonly Field[];
  /** Spread this to start an object: all copies then share one hidden class. */
  readonly nulls: ValueRecord;
  /** The fields that have, at any depth, a modifier that can replace the resource. */
  readonly replacing: readonly Field[];
  /** The same for semantic equality. */
  readonly semantic: readonly Field[];
  /** The same for defaults. */
  readonly defaulted: readonly Field[];
  /** The same for `isRecomputedOnRemoval`. */
  readonly removable: readonly Field[];
  /** The same for floats and 64-bit integers, which hooks get in another form than the wire has. */
  readonly converted: readonly Field[];
  /** The attributes that are ignored, or hold one that is. */
  readonly ignoring: readonly Field[];
  readonly timeouts: Field | undefined;
}

const layouts = new WeakMap<Attributes, Layout>();

export function layoutOf(attributes: Attributes): Layout {
  let layout = layouts.get(attributes);
  if (layout === undefined) layouts.set(attributes, (layout = createLayout(attributes)));
  return layout;
}

/** Whether the provider chooses a new value once the user stops configuring one. */
export function isRecomputedOnRemoval(attribute: AnyAttribute): boolean {
  return attribute.optional && attribute.computed && !attribute.planModifiers.some((modifier) => modifier.keepState);
}

export function isSingle({ nesting }: Nested): boolean {
  return nesting === "single" || nesting === "group";
}

/** Whether the attribute, or any attribute inside it, passes the test. */
export function contains(attribute: AnyAttribute, test: (attribute: AnyAttribute) => boolean): boolean {
  return flatten(attribute).some(test);
}

/** Whether the type, or any type inside it, passes the test. */
export function containsType(type: ValueType | undefined, test: (type: ValueType) => boolean): boolean {
  if (type === undefined) return false;
  if (test(type)) return true;
  if ("element" in type) return containsType(type.element, test);
  const parts = "elements" in type ? type.elements : "fields" in type ? Object.values(type.fields) : [];
  return parts.some((part) => containsType(part, test));
}

export function hasEquality(type: ValueType | undefined): boolean {
  return containsType(type, ({ semanticEquals }) => semanticEquals !== undefined);
}

/** The type of an element or a field. */
export function valueTypeAt(type: ValueType, step: string | number): ValueType | undefined {
  if ("element" in type) return type.element;
  if ("elements" in type) return type.elements[Number(step)];
  return "fields" in type && Object.hasOwn(type.fields, step) ? type.fields[step] : undefined;
}

/** The attribute and all that are inside it. */
function flatten(attribute: AnyAttribute, all: AnyAttribute[] = []): AnyAttribute[] {
  all.push(attribute);
  if (attribute.nested) for (const child of Object.values(attribute.nested.attributes)) flatten(child, all);
  return all;
}

function createLayout(attributes: Attributes): Layout {
  const type = objectType(attributes);
  const declared = Object.entries(attributes).map(([name, attribute]) => ({
    name,
    attribute,
    all: flatten(attribute),
    fillsNull:
      attribute.computed ||
      attribute.default !== undefined ||
      attribute.planModifiers.some((modifier) => modifier.plan),
  }));
  const fields = declared.filter(({ attribute }) => !attribute.ignored);
  const having = (test: (attribute: AnyAttribute) => boolean): Field[] => fields.filter(({ all }) => all.some(test));
  return {
    type,
    fields,
    // An object that is built key by key turns into a slow dictionary when it is wide. A parsed one does not.
    nulls: JSON.parse(JSON.stringify(Object.fromEntries(fields.map(({ name }) => [name, null])))) as ValueRecord,
    replacing: having(({ planModifiers }) => planModifiers.some((modifier) => modifier.replace)),
    semantic: having(({ semanticEquals, valueType }) => semanticEquals !== undefined || hasEquality(valueType)),
    converted: having(({ valueType }) => containsType(valueType, ({ kind }) => kind === "float" || kind === "int64")),
    defaulted: having((attribute) => attribute.default !== undefined),
    removable: having(isRecomputedOnRemoval),
    ignoring: declared.filter(({ all }) => all.some(({ ignored }) => ignored)),
    timeouts: fields.find(({ attribute }) => attribute.timeouts !== undefined),
  };
}
