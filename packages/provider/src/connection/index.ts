export { connect, type Connection, type ConnectOptions } from "./connect.js";
export { explain } from "./explain.js";
export { provider } from "./provider.js";
export { providerSchema } from "./schema.js";
