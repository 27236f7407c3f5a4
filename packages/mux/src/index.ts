export type { MuxMember } from "./member.js";
export { createMux } from "./mux.js";
