import { runCommand } from "@terramox/framework/command";
import { createMux } from "@terramox/mux";
import manifest from "../package.json" with { type: "json" };
import { createServer } from "./server.js";

runCommand({
  address: "terraform.local/terramox/notes",
  version: manifest.version,
  // One member needs no mux. This is where a second one, in TypeScript or in Go, would join.
  server: () => createMux([{ name: "notes", server: createServer }]),
  protocols: [6],
});
