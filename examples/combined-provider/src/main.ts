import { runCommand } from "@terramox/framework/command";
import { createMux } from "@terramox/mux";
import { launch } from "@terramox/protocol";
import manifest from "../package.json" with { type: "json" };
import { createFiles } from "./files.js";

runCommand({
  address: "terraform.local/terramox/combined",
  version: manifest.version,
  server: () =>
    createMux([
      // The provider block is the one of tls. The other members have no settings.
      { name: "tls", server: () => launch("terraform-provider-tls") },
      { name: "random", server: () => launch("terraform-provider-random"), takesConfig: false },
      { name: "null", server: () => launch("terraform-provider-null"), takesConfig: false },
      { name: "files", server: createFiles, takesConfig: false },
    ]),
});
