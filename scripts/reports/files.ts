import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";

/** Writes generated files by path. With `check`, writes nothing, and throws if any differs from what is there. */
export function writeOrCheck(files: Readonly<Record<string, string>>, check: boolean): void {
  const problems: string[] = [];
  for (const [path, text] of Object.entries(files)) {
    const old = existsSync(path) ? readFileSync(path, "utf8") : "";
    if (old === text) continue;
    if (check) {
      problems.push(`${relative(".", path)} is stale:`, ...onlyIn(old, text, "-"), ...onlyIn(text, old, "+"));
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      console.log(`Wrote ${relative(".", path)}`);
    }
  }
  if (problems.length > 0) throw new Error([...problems, 'If this is meant, run "npm run refresh".'].join("\n"));
}

function onlyIn(text: string, other: string, sign: string): string[] {
  const others = new Set(other.split("\n"));
  const lines = text.split("\n").filter((line) => !others.has(line));
  return lines.slice(0, 20).map((line) => `  ${sign} ${line}`);
}
