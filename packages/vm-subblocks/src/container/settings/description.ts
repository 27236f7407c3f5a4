import { validators } from "@terramox/attribute";
import { notes } from "../../guest/description.js";
import { splitMark, withMark } from "../../guest/mark.js";
import { atOnce, field, setting } from "../kit.js";

/** Proxmox's limit, less the room for a mark. */
const LONGEST = 8192 - 60;

/** The notes. A write keeps the mark. */
export const description = setting(
  field<string>({
    kind: "string",
    key: "description",
    description: "Notes in Markdown, shown in the web interface. The provider's `mark` follows them, unseen.",
    takesEffect: atOnce,
    same: (wanted, actual) => notes.same?.(splitMark(wanted).notes, actual) ?? false,
    validators: [
      validators.rule("cannot hold a NUL character", (text: string) => !text.includes("\0")),
      validators.rule(`is over the limit of ${LONGEST} characters`, (text: string) => [...text].length <= LONGEST),
    ],
    read: ({ draft }, prior) =>
      splitMark(draft.get("description")).notes.normalize("NFC") || (prior === null ? null : blank(prior)),
    write(text, { draft, path }) {
      const live = splitMark(draft.get("description"));
      if (splitMark(text ?? "").notes !== live.notes)
        draft.set("description", undefined, withMark(text ?? "", live.mark), path);
    },
  }),
);

/** Blank notes are stored as none, and read back as they were written. */
function blank(text: string): string | null {
  return splitMark(text).notes === "" ? text : null;
}
