import type { ProviderServer } from "@terramox/protocol";
import { provider } from "./provider.js";

/** Terraform starts a provider several times for each command, so each member is loaded only when it is needed. */
export function createServer(): ProviderServer {
  return provider.createServer({
    resources: { notes_note: async () => (await import("./note.js")).note },
    dataSources: { notes_search: async () => (await import("./search.js")).search },
    listResources: { notes_note: async () => (await import("./search.js")).list },
    ephemeralResources: { notes_session: async () => (await import("./session.js")).session },
    actions: { notes_export: async () => (await import("./export.js")).exportAction },
    functions: { slug: async () => (await import("./slug.js")).slug },
  });
}
