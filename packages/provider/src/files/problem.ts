import { isProviderError, ProviderError } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { explain } from "../connection/explain.js";

/** A fault that the user can mend. The message is a diagnostic's detail, and holds no secret. */
export class FileProblem extends Error {
  /** The attribute to point at. */
  readonly attribute: string;

  constructor(attribute: string, detail: string) {
    super(detail);
    this.attribute = attribute;
  }
}

const ATTRIBUTES = new Map([
  ["url", "url"],
  ["checksum", "checksum"],
  ["filename", "file_name"],
  ["content", "content_type"],
  ["storage", "datastore_id"],
  ["node", "node_name"],
]);

/** Runs `work`, and reports its failure under a summary that names the file. */
export async function reporting<T>(summary: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (isProviderError(error)) throw error;
    if (signal.aborted) throw new ProviderError(summary, { detail: explain(signal.reason) });
    if (error instanceof FileProblem)
      throw new ProviderError(summary, { detail: error.message, path: [error.attribute] });
    if (!isPveError(error)) throw error;
    const path = Object.keys(error.parameters).flatMap((name) => ATTRIBUTES.get(name) ?? []);
    throw new ProviderError(summary, { detail: explain(error), path: path.slice(0, 1) });
  }
}
