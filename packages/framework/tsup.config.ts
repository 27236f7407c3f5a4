import { library } from "../../tsup.base.js";

export default library({ terramox: "src/release/main.ts" });
