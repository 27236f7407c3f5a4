import type { Type } from "../values/index.js";

/** Text for people. Terraform treats it as plain unless `descriptionKind` says otherwise. */
export interface Described {
  readonly description?: string;
  readonly descriptionKind?: "plain" | "markdown";
}

export interface Deprecatable {
  readonly deprecated?: boolean;
  /** Needs `deprecated`. */
  readonly deprecationMessage?: string;
}

/** The schema of a provider, resource, data source, ephemeral resource, list resource, action or state store. */
export interface Schema {
  /** Of the stored state. 0 if absent. */
  readonly version?: number;
  readonly block: SchemaBlock;
}

/** The body of a block. */
export interface SchemaBlock extends Described, Deprecatable {
  readonly version?: number;
  readonly attributes?: readonly SchemaAttribute[];
  readonly blockTypes?: readonly SchemaNestedBlock[];
  /** Honoured only by a client with `computedBlocksAllowed`. */
  readonly computed?: boolean;
}

/** Has either `type` or `nestedType`, and is required, optional, computed, or optional and computed. */
export interface SchemaAttribute extends Described, Deprecatable {
  readonly name: string;
  readonly type?: Type;
  /** Needs protocol 6. */
  readonly nestedType?: SchemaObject;
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
}

/** The children of a nested attribute. */
export interface SchemaObject {
  readonly nesting: "single" | "list" | "set" | "map";
  readonly attributes: readonly SchemaAttribute[];
  /** Carried for old providers. Terraform ignores it. */
  readonly minItems?: number;
  /** Carried for old providers. Terraform ignores it. */
  readonly maxItems?: number;
}

/** A kind of block inside a block. */
export interface SchemaNestedBlock {
  readonly typeName: string;
  readonly nesting: "single" | "list" | "set" | "map" | "group";
  readonly block: SchemaBlock;
  readonly minItems?: number;
  readonly maxItems?: number;
}

/** What identifies a remote object, apart from its state. */
export interface IdentitySchema {
  readonly version?: number;
  readonly identityAttributes: readonly IdentityAttribute[];
}

/** A primitive, or a list of primitives. */
export interface IdentityAttribute {
  readonly name: string;
  readonly type: Type;
  readonly requiredForImport?: boolean;
  readonly optionalForImport?: boolean;
  readonly description?: string;
}

/** The signature of a provider-defined function. */
export interface FunctionSchema extends Described {
  readonly parameters: readonly FunctionParameter[];
  readonly variadicParameter?: FunctionParameter;
  readonly return: { readonly type: Type };
  readonly summary?: string;
  readonly deprecationMessage?: string;
}

/** Terraform itself refuses a null argument, and skips the call for an unknown one, unless they are allowed here. */
export interface FunctionParameter extends Described {
  readonly name: string;
  readonly type: Type;
  readonly allowNullValue?: boolean;
  readonly allowUnknownValues?: boolean;
}
