import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** What a caller writes. */
export interface Draft {
  readonly section: string;
  readonly title: string;
  readonly body: string | null;
  readonly tags: readonly string[];
  readonly pinned: boolean;
  readonly checklist: readonly { readonly id?: string | undefined; readonly text: string; readonly done: boolean }[];
  readonly reminder: { readonly at: string | null; readonly every: string | null } | null;
  readonly passphraseHash: string | null;
}

/** What the notebook stores. */
export interface Note extends Draft {
  readonly id: string;
  readonly revision: number;
  readonly checklist: readonly { readonly id: string; readonly text: string; readonly done: boolean }[];
}

/** Someone else wrote the note since the caller read it. */
export class ConflictError extends Error {}

export const noteId = /^[0-9a-f]{12}$/;

const newId = (): string => randomBytes(6).toString("hex");

/** Stands in for a remote API, habits included: it assigns IDs, trims text, and checks revisions. */
export class Notebook {
  constructor(readonly directory: string) {}

  async get(id: string): Promise<Note | undefined> {
    try {
      return JSON.parse(await readFile(this.fileOf(id), "utf8")) as Note;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  async *all(): AsyncGenerator<Note> {
    for (const file of (await readdir(this.directory)).sort()) {
      const id = file.replace(/\.json$/, "");
      const note = noteId.test(id) ? await this.get(id) : undefined;
      if (note !== undefined) yield note;
    }
  }

  add(draft: Draft): Promise<Note> {
    return this.write(newId(), 1, draft);
  }

  async edit(id: string, revision: number | undefined, edit: (current: Note) => Draft): Promise<Note> {
    const current = await this.get(id);
    if (current === undefined || current.revision !== revision)
      throw new ConflictError(`Note ${id} was changed meanwhile.`);
    return this.write(id, current.revision + 1, edit(current));
  }

  async remove(id: string): Promise<void> {
    await rm(this.fileOf(id), { force: true });
  }

  /** Waits until no editor holds the file `editor.lock`. */
  async synced(signal: AbortSignal): Promise<void> {
    while (existsSync(join(this.directory, "editor.lock"))) await sleep(50, undefined, { signal });
  }

  async openSession(user: string): Promise<{ id: string; token: string }> {
    const id = newId();
    await mkdir(join(this.directory, "sessions"), { recursive: true });
    await writeFile(join(this.directory, "sessions", id), user);
    return { id, token: `session-${randomBytes(16).toString("hex")}` };
  }

  async closeSession(id: string): Promise<void> {
    await rm(join(this.directory, "sessions", id), { force: true });
  }

  private async write(id: string, revision: number, draft: Draft): Promise<Note> {
    const checklist = draft.checklist.map((item) => ({ ...item, id: item.id ?? newId() }));
    const note = { ...draft, id, revision, checklist, body: draft.body?.trimEnd() ?? null };
    const file = this.fileOf(id);
    await writeFile(`${file}.new`, JSON.stringify(note, null, 2));
    await rename(`${file}.new`, file);
    return note;
  }

  private fileOf(id: string): string {
    if (!noteId.test(id)) throw new Error(`${JSON.stringify(id)} is not a note's ID, which has 12 hexadecimal digits.`);
    return join(this.directory, `${id}.json`);
  }
}
