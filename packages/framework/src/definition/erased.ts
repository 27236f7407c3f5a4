import type { Attributes, ValueType } from "@terramox/attribute";
import type { BlockDefinition, PrivateSchema } from "./context.js";
import type { FunctionDefinition } from "./function.js";
import type {
  ActionDefinition,
  DataSourceDefinition,
  EphemeralResourceDefinition,
  ListResourceDefinition,
} from "./members.js";
import type { ProviderDefinition } from "./provider.js";
import type { ResourceDefinition } from "./resource.js";

// Definitions as the server sees them: the types that were inferred for authors are checked against values at run time.

export type AnyBlock = BlockDefinition<Attributes>;
export type AnyProvider = ProviderDefinition<Attributes, unknown> & AnyBlock;
export type AnyResource = ResourceDefinition<unknown, Attributes, Attributes, PrivateSchema>;
export type AnyDataSource = DataSourceDefinition<unknown, Attributes>;
export type AnyEphemeralResource = EphemeralResourceDefinition<unknown, Attributes, PrivateSchema>;
export type AnyListResource = ListResourceDefinition<unknown, Attributes, Attributes>;
export type AnyAction = ActionDefinition<unknown, Attributes>;
export type AnyFunction = FunctionDefinition<readonly unknown[], unknown, ValueType>;
