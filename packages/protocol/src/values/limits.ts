import { ValueError } from "./error.js";

/** How deep values and types may nest. Each collection, object and dynamic wrapper is one level. */
export const maxDepth = 256;

export function checkDepth(depth: number): void {
  if (depth > maxDepth) throw tooDeep();
}

export function tooDeep(): ValueError {
  return new ValueError(`nested deeper than ${maxDepth} levels`);
}
