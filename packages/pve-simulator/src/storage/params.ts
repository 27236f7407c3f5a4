import { fail } from "../core/errors.js";
import { nodeParam, storageId } from "../schema/formats.js";
import type { ContentType } from "./volume.js";

export function isContentType(name: string): name is ContentType {
  return ["images", "rootdir", "vztmpl", "iso", "backup", "snippets", "import"].includes(name);
}

/** The format of a `content` parameter. */
export function contentType(name: string): void {
  if (!isContentType(name) && name !== "none") fail(`invalid content type '${name}'`);
}

export const storageParam = { format: storageId, required: true } as const;

/** The two parameters in the path of every call for one storage. */
export const storageParams = { node: nodeParam, storage: storageParam } as const;
