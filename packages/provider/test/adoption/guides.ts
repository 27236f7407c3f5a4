import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Workspace } from "@terramox/acctest";

/** A page of docs/guides, with its code blocks by language. */
export function readGuide(name: string) {
  const text = readFileSync(new URL(`../../../../docs/guides/${name}.md`, import.meta.url), "utf8");
  const blocks = (language: string) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, "gm"))].map(([, code]) => code);
  return { text, terraform: blocks("terraform"), shell: blocks("shell") };
}

/** Runs a guide's commands, saying yes where the CLI would ask, and gives the output of the last. */
export async function follow(tf: Workspace, commands: string): Promise<string> {
  let output = "";
  for (const line of commands.trim().split("\n")) {
    const [program, ...args] = line.split(" ");
    const asksAt = args.findIndex((word) => word === "apply" || word === "replace-provider");
    if (asksAt >= 0) args.splice(asksAt + 1, 0, "-auto-approve");
    output =
      program === "terraform"
        ? (await tf.run(args)).stdout
        : execFileSync("sh", ["-c", line], { cwd: tf.directory, encoding: "utf8" });
  }
  return output;
}
