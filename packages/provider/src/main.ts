import { runCommand } from "@terramox/framework/command";
import manifest from "../package.json" with { type: "json" };
import { createProvider } from "./provider.js";

runCommand({ address: "terraform.local/terramox/proxmox", version: manifest.version, server: () => createProvider() });
