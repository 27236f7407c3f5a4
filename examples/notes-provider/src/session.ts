import * as a from "@terramox/attribute";
import { provider } from "./provider.js";

export const session = provider.ephemeralResource({
  description: "A token that lasts for one run of Terraform, and is never stored.",
  schema: {
    user: a.string({ required: true, description: "Who the session is for." }),
    token: a.string({ computed: true, sensitive: true, description: "The secret." }),
  },
  privateState: { id: a.types.string },
  async open({ config, data: notebook, privateState }) {
    const { id, token } = await notebook.openSession(config.user);
    privateState.set("id", id);
    return { ...config, token };
  },
  async close({ data: notebook, privateState }) {
    const id = privateState.get("id");
    if (id !== undefined) await notebook.closeSession(id);
  },
});
