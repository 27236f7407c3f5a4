import type { AnyAttribute, Attributes } from "./attribute.js";
import { SchemaError } from "./schema-error.js";

type Shape = Pick<AnyAttribute, "type" | "valueType" | "nested">;
type Settings = Partial<Omit<AnyAttribute, keyof Shape>>;

const blockOptions = ["description", "deprecated", "validators", "planModifiers", "required"];
const flags = ["optional", "computed", "nonNull", "sensitive", "writeOnly"];
const attributeOptions = [...blockOptions, ...flags, "default", "semanticEquals"];

/** The one place where attributes are made. The result is `never` so that each constructor can state its types. */
export function declare(shape: Shape, options: object): never {
  const allowed = shape.nested?.block ? blockOptions : attributeOptions;
  for (const name in options) {
    if (!allowed.includes(name)) throw new SchemaError(`There is no option "${name}". Known: ${allowed.join(", ")}.`);
  }
  const settings: Settings = options;
  const required = settings.required ?? false;
  const attribute: AnyAttribute = {
    type: shape.type,
    valueType: shape.valueType,
    nested: shape.nested,
    description: settings.description,
    required,
    optional: settings.optional ?? (shape.nested?.block ? !required : settings.default !== undefined),
    computed: settings.computed ?? false,
    nonNull: settings.nonNull ?? false,
    sensitive: settings.sensitive ?? false,
    writeOnly: settings.writeOnly ?? false,
    deprecated: settings.deprecated,
    default: settings.default,
    validators: settings.validators ?? [],
    planModifiers: settings.planModifiers ?? [],
    semanticEquals: settings.semanticEquals,
  };
  const fault = faultOf(attribute);
  if (fault !== undefined) throw new SchemaError(fault);
  return attribute as never;
}

function faultOf(attribute: AnyAttribute): string | undefined {
  const { required, optional, computed, writeOnly, planModifiers } = attribute;
  if (attribute.default !== undefined) {
    if (attribute.default === null) return "A default cannot be null. Make the attribute optional.";
    if (required || computed || writeOnly)
      return "An attribute with a default cannot be required, computed or write-only.";
  }
  if (!required && !optional && !computed)
    return "An attribute must be required, optional or computed, or have a default.";
  if (required && (optional || computed)) return "A required attribute cannot be optional or computed.";
  if (writeOnly && computed) return "A write-only attribute cannot be computed.";
  if (writeOnly && (attribute.semanticEquals !== undefined || planModifiers.length > 0)) {
    return "A write-only attribute is never in a plan or a state, so it cannot have plan modifiers or semantic equality.";
  }
  if (attribute.nonNull && !computed) return "Only a computed attribute can be nonNull.";
  if (!required && !optional && attribute.validators.length > 0) {
    return "Validators check the configuration, which cannot set an attribute that is only computed.";
  }
  if (!computed && planModifiers.some((modifier) => modifier.keepState !== undefined)) {
    return "Only a computed attribute becomes unknown in a plan, so no other can use its state instead.";
  }
  return undefined;
}

/** Throws unless each member is an attribute under a name that Terraform accepts. */
export function checkMembers(attributes: Attributes): void {
  for (const [name, attribute] of Object.entries(attributes)) {
    if (!/^[a-z0-9_]+$/.test(name) || name === "__proto__") {
      throw new SchemaError(`"${name}" is not a valid name: use lower-case letters, digits and underscores.`);
    }
    if (!Array.isArray((attribute as Partial<AnyAttribute> | undefined)?.validators)) {
      throw new SchemaError(`"${name}" is not an attribute. Declare it with a constructor such as string({ ... }).`);
    }
  }
}
