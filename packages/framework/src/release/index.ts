export { buildBinaries, type BinaryOptions } from "./binaries.js";
export type { Platform } from "./bun.js";
export { buildBundle } from "./bundle.js";
export { buildDocs, type BuildDocsOptions } from "./docs.js";
export type { ProjectOptions } from "./project.js";
