// Launches a provider, prints its process ID, and never closes it.
import { launch } from "../../src/index.js";

void launch(process.argv[2] ?? "", { env: { STUBBORN: "1" } }).then(({ pid }) => console.log(pid));
