import { parseArgs } from "node:util";
import { serve } from "@terramox/protocol";
import { defaultMirror, install } from "./install.js";
import { typeOf, type CommandOptions } from "./options.js";
import { helpText, nextSteps } from "./text.js";

const OPTIONS = {
  dir: { type: "string" },
  debug: { type: "boolean" },
  version: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

/** Everything that a person may ask of the command. */
export async function runArguments(args: string[], options: CommandOptions): Promise<void> {
  const { address, version, protocols } = options;
  const misuse = (problem: string): Error => new Error(`${problem}\nSee terraform-provider-${typeOf(address)} --help.`);
  const { values, positionals } = parse(args, misuse);
  const command = positionals.join(" ");

  if (values.help) {
    console.log(helpText(options, defaultMirror()));
  } else if (values.version) {
    console.log(version);
  } else if (command === "install" && !values.debug) {
    if (values.dir === "") throw misuse("--dir needs a folder.");
    console.log(nextSteps(options, await install(options, values.dir ?? defaultMirror())));
  } else if (command === "" && values.debug && values.dir === undefined) {
    await serve(await options.server(), { protocols, debug: { address } });
  } else {
    throw misuse(`Unknown command: ${args.join(" ")}`);
  }
}

function parse(args: string[], misuse: (problem: string) => Error) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw misuse((error as Error).message.replace(/\. To specify a positional.*/s, "."));
  }
}
