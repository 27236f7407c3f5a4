export { runCommand } from "./run.js";
export type { CommandOptions } from "./options.js";
