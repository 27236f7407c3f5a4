import { defineProvider } from "@terramox/framework";
import { isPveError } from "@terramox/pve-client";
import { connect } from "./connect.js";
import { explain } from "./explain.js";
import { providerSchema } from "./schema.js";

/** The provider block. Resources and data sources are declared on it, and get a `Connection`. */
export const provider = defineProvider({
  name: "proxmox",
  description:
    "Manages virtual machines on Proxmox VE through its API alone. A token beats a ticket, which beats a password; " +
    "credentials in the provider block beat those in the environment. `HTTPS_PROXY` and `NO_PROXY` are obeyed.",
  schema: providerSchema,
  configure: ({ config, log }) => connect(config, { log: (line) => log.debug(line) }),
  describeError: (error) => (isPveError(error) ? { detail: explain(error) } : undefined),
});
