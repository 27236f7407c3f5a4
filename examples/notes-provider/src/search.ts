import * as a from "@terramox/attribute";
import { schema } from "./note-schema.js";
import { note, toState } from "./note.js";
import type { Note, Notebook } from "./notebook.js";
import { provider } from "./provider.js";

const tag = a.string({ optional: true, description: "Only notes with this tag." });

async function* tagged(notebook: Notebook, wanted: string | null): AsyncGenerator<Note> {
  for await (const found of notebook.all()) {
    if (wanted === null || found.tags.includes(wanted)) yield found;
  }
}

export const search = provider.dataSource({
  description: "Finds notes.",
  schema: {
    tag,
    notes: a.nestedMap(a.allComputed({ title: schema.title, checklist: schema.checklist }), {
      computed: true,
      description: "The notes, by ID.",
    }),
  },
  async read({ config, data: notebook }) {
    const notes: Record<string, Pick<Note, "title" | "checklist">> = {};
    for await (const { id, title, checklist } of tagged(notebook, config.tag)) notes[id] = { title, checklist };
    return { ...config, notes };
  },
});

export const list = provider.listResource({
  description: "Lists notes for `terraform query`.",
  resource: note,
  schema: { tag },
  async *list({ config, data: notebook }) {
    for await (const found of tagged(notebook, config.tag)) yield { displayName: found.title, state: toState(found) };
  },
});
