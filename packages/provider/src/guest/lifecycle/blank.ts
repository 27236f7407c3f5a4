import { createDiagnostics } from "@terramox/attribute";
import type { ConfigBody } from "@terramox/pve-client/config";
import { createRequest } from "../config/request.js";
import type { Origin } from "../define/define-guest.js";
import { devicesIn } from "../find/pending-create.js";
import type { GuestState } from "../model/attributes.js";
import { apiOf, type GuestOperation } from "../model/kind.js";
import { throwErrors, type Change, type Request } from "../run/situation.js";

export interface Blank {
  /** Keys that Proxmox stores exactly as they are sent. */
  readonly tellingKeys?: readonly string[];
  complete?(request: Request): void;
  addMark(body: ConfigBody, mark: string): void;
}

/** A guest made in one request from its blocks. */
export function blankOrigin(
  operation: GuestOperation,
  change: Change,
  { node_name: node, pool_id }: GuestState,
  blank: Blank,
): Origin {
  function build(): Request {
    const found = createDiagnostics();
    const request = createRequest(change, {}, found);
    throwErrors(found);
    blank.complete?.(request);
    // A token that is limited to a pool has no right to tag a guest before it is a member.
    if (pool_id) request.body.omit("tags");
    return request;
  }
  const {
    origins,
    body: { values },
  } = build();
  return {
    origins,
    fingerprint: {
      ...Object.fromEntries((blank.tellingKeys ?? []).map((key) => [key, values.get(key) ?? ""])),
      request: node,
      devices: devicesIn(values.keys()),
    },
    async make(id, mark, options) {
      const { body } = build();
      if (mark !== undefined) blank.addMark(body, mark);
      const complete = (await change.kind.completeCreate?.(operation, node, body)) ?? body;
      const task = await apiOf(operation, { node, id }).create(complete, { ...options, pool: pool_id || undefined });
      return { node, task };
    },
  };
}
