export { buildBinaries, type BinaryOptions } from "./binaries.js";
export type { Platform } from "./bun.js";
export { buildBundle } from "./bundle.js";
export type { ProjectOptions } from "./project.js";
