import { randomBytes, scryptSync } from "node:crypto";
import * as a from "@terramox/attribute";
import { upgradeFrom } from "@terramox/framework";
import { schema } from "./note-schema.js";
import type { Draft, Note } from "./notebook.js";
import { provider } from "./provider.js";
import { toSlug } from "./slug.js";

export const note = provider.resource({
  description: "A note. A write waits while an editor holds the file `editor.lock` in the notebook.",
  schema,
  validators: [a.validators.allOrNoneOf("passphrase_wo", "passphrase_wo_version")],
  identity: { schema: { id: a.string({ required: true, description: "The note's ID." }) }, from: ({ id }) => ({ id }) },
  // The revision that Terraform last saw, so that an update never overwrites an edit that its plan did not show.
  privateState: { seen: a.types.number },

  async create({ plan, config, data: notebook, privateState, save, signal }) {
    const created = await notebook.add(toDraft(plan, hash(config.passphrase_wo)));
    privateState.set("seen", created.revision);
    // The note exists now. If the wait fails, Terraform still learns of it.
    save({ id: created.id });
    await notebook.synced(signal);
    return { ...plan, ...toState(created) };
  },

  async read({ prior, data: notebook, privateState }) {
    const found = await notebook.get(prior.id);
    if (found === undefined) return null;
    privateState.set("seen", found.revision);
    return { ...prior, ...toState(found) };
  },

  async update({ plan, prior, config, data: notebook, privateState, signal }) {
    await notebook.synced(signal);
    const resend = plan.passphrase_wo_version !== prior.passphrase_wo_version;
    const edited = await notebook.edit(prior.id, privateState.get("seen"), (current) =>
      toDraft(plan, resend ? hash(config.passphrase_wo) : current.passphraseHash),
    );
    privateState.set("seen", edited.revision);
    return { ...plan, ...toState(edited) };
  },

  delete: ({ prior, data: notebook }) => notebook.remove(prior.id),

  plan({ action, prior, diagnostics }) {
    if ((action === "delete" || action === "replace") && prior.pinned) {
      diagnostics.warning(`The pinned note "${prior.title}" will be deleted`);
    }
  },

  import: ({ id, identity }) => ({ id: identity === undefined ? id : identity.id }),

  // Version 0 kept the tags in one string.
  version: 1,
  upgrade: {
    0: upgradeFrom({ id: schema.id, tags: a.string({ optional: true }) }, ({ id, tags }) => ({
      id,
      tags: tags?.split(","),
    })),
  },

  // A `moved` block can turn a `terraform_data` whose input is a note's ID into that note.
  adopt({ typeName, state }) {
    const input = typeName === "terraform_data" ? (state.input as { value?: unknown } | null)?.value : undefined;
    return typeof input === "string" ? { id: input } : undefined;
  },
});

/** The attributes that the notebook knows. */
export function toState({ passphraseHash: _hash, ...stored }: Note): Omit<Note, "passphraseHash"> & { slug: string } {
  return { ...stored, slug: toSlug(stored.title) };
}

function toDraft(plan: a.Planned<typeof schema>, passphraseHash: string | null): Draft {
  const { section, title, body, tags, pinned, reminder } = plan;
  const checklist = plan.checklist.map((item) => ({ ...item, id: a.valueOrUndefined(item.id) }));
  return { section, title, body, tags, pinned, reminder, checklist, passphraseHash };
}

function hash(passphrase: string | null): string | null {
  if (passphrase === null) return null;
  const salt = randomBytes(16).toString("hex");
  return `${salt}:${scryptSync(passphrase, salt, 32).toString("hex")}`;
}
