import { emptyQcow2, serveFiles } from "./images.js";

/** What an example needs beside the simulator, such as a server on loopback that stands in for an image's site. */
export interface Surroundings {
  /** Values for the example's input variables. */
  readonly variables?: Readonly<Record<string, unknown>>;
  readonly close?: () => Promise<void>;
}

export const DEFAULT_EXAMPLE = "cloud-image-clones";

/** The folders under examples/ that the demo can apply. */
export const EXAMPLES: Readonly<Record<string, () => Promise<Surroundings>>> = {
  "first-vm": async () => ({}),
  async "cloud-image-clones"() {
    const { url, close } = await serveFiles({ "image.qcow2": emptyQcow2(3 * 1024 ** 3) });
    return { variables: { image_url: `${url}/image.qcow2` }, close };
  },
};
