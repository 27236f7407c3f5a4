/** What an example needs beside the simulator, such as a server on loopback that stands in for an image's site. */
export interface Surroundings {
  /** Values for the example's input variables. */
  readonly variables?: Readonly<Record<string, unknown>>;
  readonly close?: () => Promise<void>;
}

export const DEFAULT_EXAMPLE = "first-vm";

/** The folders under examples/ that the demo can apply. */
export const EXAMPLES: Readonly<Record<string, () => Promise<Surroundings>>> = {
  "first-vm": async () => ({}),
};
