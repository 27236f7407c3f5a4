import { library } from "../../tsup.base.js";

export default library({ "pve-simulator": "src/cli.ts" });
