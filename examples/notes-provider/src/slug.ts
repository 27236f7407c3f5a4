import { types, validators } from "@terramox/attribute";
import { defineFunction } from "@terramox/framework";

export function toSlug(title: string): string {
  return (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");
}

export const slug = defineFunction({
  summary: "The slug that a note with this title gets.",
  parameters: [
    { name: "title", type: types.string, description: "A note's title.", validators: [validators.length({ min: 1 })] },
  ],
  returns: types.string,
  call: toSlug,
});
