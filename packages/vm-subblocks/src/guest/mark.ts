const MARKS = /\n{0,2}<!-- terramox ([0-9a-f-]{36}) -->/g;

/**
 * Takes a description apart. Where nothing in Proxmox identifies a guest, the provider keeps a UUID there, in an HTML
 * comment that the web interface hides.
 */
export function splitMark(description = ""): { readonly notes: string; readonly mark: string | undefined } {
  return { notes: description.replace(MARKS, "").trimEnd(), mark: [...description.matchAll(MARKS)].at(-1)?.[1] };
}

/** A description with `mark` in place of any that it has. Undefined if that leaves nothing. */
export function withMark(description: string | undefined, mark: string | undefined): string | undefined {
  return [splitMark(description).notes, mark && `<!-- terramox ${mark} -->`].filter(Boolean).join("\n\n") || undefined;
}
