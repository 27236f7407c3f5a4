/** An attribute's name, an index into a list or tuple, or a key of a map. */
export type PathStep = string | number | { readonly key: string };

/** The way from a block to a value inside it. It cannot point into a set: end it at the set. */
export type AttributePath = readonly PathStep[];

/** Spells a path as a configuration would: `disk["scsi0"].tags[1]`. */
export function formatPath(path: AttributePath): string {
  return path
    .map((step, position) => {
      if (typeof step === "string") return position === 0 ? step : `.${step}`;
      return typeof step === "number" ? `[${step}]` : `[${JSON.stringify(step.key)}]`;
    })
    .join("");
}
