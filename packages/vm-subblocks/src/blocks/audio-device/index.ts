import { partsOf, single } from "../../core.js";

const { string } = partsOf("audio0");

/** The sound card. */
export const audioDevice = single({
  description: "A sound card. Changes need a restart.",
  fields: {
    device: string("device", "The card to emulate."),
    driver: string("driver", "Where the sound goes: to a SPICE client, or nowhere."),
  },
});
