/**
 * Where a value is: attribute names, map keys and list indexes, as in `["disk", "scsi0", "size"]`. The schema tells
 * which string is which, and a path that enters a set ends at the set.
 */
export type Path = readonly (string | number)[];

/** A path for a message: `disk.scsi0.size`, `rule[0]`, `labels["a b"]`. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === "number" || !/^[\w-]+$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join("");
}
