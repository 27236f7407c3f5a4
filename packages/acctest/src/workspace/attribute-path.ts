// Heredocs, comments and strings come first, so that the braces and signs inside them are passed over.
const TOKEN =
  /<<-?(\w+)\n[\s\S]*?^\s*\1$|#.*|\/\/.*|\/\*[\s\S]*?\*\/|"(?:\$\{(?:"[^"\n]*"|[^}"])*\}|\\.|[^"\\\n])*"|[\w-]+|[=!<>]=|=>|[={}[\](),\n]/gm;

interface Level {
  /** The argument or nested block that is being read at this depth. */
  key?: string;
  /** The words since the last separator. */
  words: string[];
}

/**
 * The dotted names of the arguments and nested blocks around a place in HCL, below the top-level block. The CLI's
 * diagnostics give a source range and no path, so this recovers one. List positions are left out.
 */
export function attributePathAt(source: string, offset: number): string | undefined {
  let level: Level = { words: [] };
  const levels = [level];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    // A range may start at the name itself, which is known to be one only at the sign that follows it.
    const namePending = level.key === undefined && (index === offset || level.words.length > 0);
    if (index >= offset && !namePending) break;
    if (token === "=") {
      level.key ??= level.words[0];
    } else if ("{[(".includes(token)) {
      if (token === "{") level.key ??= level.words[0];
      levels.push((level = { words: [] }));
    } else if ("}])".includes(token)) {
      if (levels.length > 1) levels.pop();
      level = levels.at(-1) ?? level;
    } else if (token === "," || token === "\n") {
      level.key = undefined;
      level.words = [];
    } else if (/^["\w]/.test(token)) {
      level.words.push(token.replace(/^"|"$/g, ""));
    }
  }
  const keys = levels.slice(1).flatMap(({ key }) => key ?? []);
  return keys.length > 0 ? keys.join(".") : undefined;
}
