import { ProviderError } from "@terramox/framework";
import { isPveError, type PveError } from "@terramox/pve-client";
import { Backoff, withGrace } from "../../connection/backoff.js";
import { explain } from "../../connection/explain.js";
import { ifReadable } from "../../connection/operation.js";
import type { Origin } from "../define/define-guest.js";
import { findGuest } from "../find/find.js";
import { bearsMark, findCreated, howToRemove, isStub } from "../find/pending-create.js";
import type { GuestOperation } from "../model/kind.js";
import { nameOf, noGuest, type Reading } from "../model/live.js";
import type { PendingCreate } from "../model/private-state.js";
import type { StepHandler } from "../run/handler.js";
import type { Progress } from "../run/progress.js";
import { Runner } from "../run/runner.js";
import { idTaken, reserveId } from "./ids.js";

type CreateStep = { readonly kind: "create"; readonly id: number };

/** A node that cannot start any task must not be filled with locked configs. */
const MOST_STUBS = 2;

export interface Creation {
  readonly subject: string;
  /** Undefined if any free ID will do. */
  readonly wantedId: number | undefined;
  /** The ID is looked for while this is prepared. */
  readonly origin: Promise<Origin>;
  readonly progress: Progress;
  /** Called as soon as the guest exists, or may. */
  readonly onCreated: (id: number, pending: PendingCreate) => void;
}

/** Makes exactly one guest, whatever answers are lost and whoever else is picking IDs. */
export async function createGuest(operation: GuestOperation, creation: Creation): Promise<Reading> {
  const { kind, signal, directory, diagnostics } = operation;
  const { subject, wantedId, progress, onCreated } = creation;
  const reserved = reserveId(operation, wantedId);
  await Promise.allSettled([creation.origin, reserved]);
  const origin = await creation.origin;
  let id = await reserved;
  let created: Reading | undefined;
  /** Whether a request under this ID may have acted. It can still be at work when its repeat finds the ID taken. */
  let isInDoubt = false;
  let stubs = 0;

  async function attempt(): Promise<Reading | undefined> {
    const name = nameOf({ kind, id });
    const mark = await origin.markFor?.(id);
    let pending: PendingCreate = { ...origin.fingerprint, ...(mark && { mark }) };
    try {
      const onStart = (task: string): void => void (pending = { ...pending, task });
      const { task, node } = await withGrace(signal, (lenient) => origin.make(id, mark, { signal: lenient, onStart }));
      onCreated(id, pending);
      if (task.warnings.length > 0)
        diagnostics.warning(`Proxmox warned when it made ${name}`, task.warnings.join("\n"));
      const guest = await withGrace(signal, (lenient) => findGuest({ ...operation, signal: lenient }, id, node));
      if (guest === undefined) throw new Error(`${name} was destroyed right after it was made.`);
      if (mark !== undefined && !bearsMark(guest, mark))
        throw new Error(
          `${name} lacks the mark that it was made with, so another may have taken its ID. It was left as it is.`,
        );
      return guest;
    } catch (error) {
      if (!isPveError(error)) throw error;
      // Proxmox writes a locked config before it starts the task, and that stays if the task does not start.
      if (error.code === "task_not_started") return await leaveStub(error);
      isInDoubt ||= error.mayHaveActed;
      if (error.mayHaveActed || (isInDoubt && error.code === "id_taken")) {
        onCreated(id, pending);
        const guest = await awaitCreated(operation, id, pending);
        if (guest !== undefined) return guest;
        const left = error.task === undefined ? undefined : await findGuest(operation, id);
        if (left !== undefined && isStub(left)) throw stubError(error, left);
      }
      if (error.code !== "id_taken") throw error;
      if (wantedId !== undefined) throw idTaken(id);
      [id, isInDoubt] = [await reserveId(operation, undefined), false];
      return undefined;
    } finally {
      directory.forget();
    }
  }

  function stubError(error: PveError, stub: Reading): ProviderError {
    const detail = `${explain(error)}\n\nProxmox has left ${nameOf(stub)} behind. ${howToRemove(stub)}`;
    return new ProviderError(`Unable to create ${subject}`, { detail, cause: error });
  }

  /** Goes on under another ID if it may, and names what Proxmox has left under this one. */
  async function leaveStub(error: PveError): Promise<undefined> {
    const stub = (await ifReadable(findGuest(operation, id))) ?? noGuest(kind, id);
    if (wantedId !== undefined || ++stubs > MOST_STUBS) throw stubError(error, stub);
    diagnostics.warning(`A failed create has left ${nameOf(stub)} behind`, `${error.reason}\n\n${howToRemove(stub)}`);
    [id, isInDoubt] = [await reserveId(operation, undefined), false];
    return undefined;
  }

  const create: StepHandler<CreateStep> = {
    verb: () => "create",
    id: (step) => String(step.id),
    origins: () => origin.origins,
    perform: async () => void (created = await attempt()),
  };
  const read = () => noGuest(kind, id);
  const runner = new Runner<CreateStep>(operation, read(), {
    handlers: { create },
    progress,
    read,
    purpose: `create ${subject}`,
  });
  await runner.run(() => (created === undefined ? [{ kind: "create", id }] : []));
  if (created === undefined) throw new Error(`No ID was free for ${subject}.`);
  return created;
}

/** Waits until it can be told whether a request has made a guest. */
export async function awaitCreated(
  operation: GuestOperation,
  id: number,
  pending: PendingCreate,
): Promise<Reading | undefined> {
  const { guest } = await new Backoff(operation.signal).until(
    `${nameOf({ ...operation, id })} is still being made. ${howToRemove({ ...operation, id })}`,
    async () => {
      const seen = await findCreated(operation, id, pending);
      return seen === "unfinished" ? undefined : { guest: seen };
    },
  );
  return guest;
}
