/** How a program in the guest ends. */
export interface CommandResult {
  readonly exitCode?: number;
  readonly signal?: number;
  readonly stdout?: string;
  readonly stderr?: string;
  /** Milliseconds until it exits. */
  readonly duration?: number;
}

/** A program in the guest. Arguments, input and output hold one character per byte. */
export type Program = (args: readonly string[], input: string) => CommandResult;

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\\": "\\" };

function printf([format = "", ...args]: readonly string[]): CommandResult {
  const stdout = format.replace(/\\([0-7]{1,3})|\\([ntr\\])|%[sd%]/g, (match, octal?: string, letter?: string) => {
    if (octal) return String.fromCharCode(parseInt(octal, 8));
    if (letter) return ESCAPES[letter] ?? "";
    return match === "%%" ? "%" : (args.shift() ?? "");
  });
  return { stdout };
}

function hexDump(_args: readonly string[], input: string): CommandResult {
  const hex = Buffer.from(input, "latin1").toString("hex");
  return { stdout: hex.replace(/.{1,32}/g, (line) => `${line.replace(/../g, " $&")}\n`) };
}

/** The few standard programs that every simulated guest has. */
export const basicPrograms: Readonly<Record<string, Program>> = {
  true: () => ({}),
  false: () => ({ exitCode: 1 }),
  echo: (args) => ({ stdout: args[0] === "-n" ? args.slice(1).join(" ") : `${args.join(" ")}\n` }),
  printf,
  od: hexDump,
  sleep: ([seconds]) => ({ duration: Number(seconds) * 1000 || 0 }),
  cat: ([file], input) =>
    file ? { exitCode: 1, stderr: `cat: can't open '${file}': No such file or directory\n` } : { stdout: input },
};

/** Runs a program by name or path. Undefined if the guest has none such. */
export function run(
  programs: Readonly<Record<string, Program>>,
  [path = "", ...args]: readonly string[],
  input: string,
): CommandResult | undefined {
  const name = path.replace(/^(\/usr)?\/s?bin\//, "");
  if (Object.hasOwn(programs, name)) return programs[name]?.(args, input);
  return name === "sh" ? runScript(programs, args[0] === "-c" ? (args[1] ?? "") : input, input) : undefined;
}

/** A shell that knows quotes, `;`, `&&`, `||`, `>&2`, `exit` and killing itself. */
function runScript(programs: Readonly<Record<string, Program>>, script: string, input: string): CommandResult {
  const total = { exitCode: 0, stdout: "", stderr: "", duration: 0 };
  for (const { after, words } of commandsOf(script)) {
    if (after === (total.exitCode === 0 ? "||" : "&&")) continue;
    const [name, first] = words;
    if (name === "exit") return { ...total, exitCode: first ? Number(first) : total.exitCode };
    if (name === "kill" && words.includes("$$")) return { ...total, signal: Math.abs(Number(first)) || 15 };
    const command = words.filter((word) => word !== ">&2");
    const result = run(programs, command, input) ?? { exitCode: 127, stderr: `sh: ${name}: not found\n` };
    total[words.includes(">&2") ? "stderr" : "stdout"] += result.stdout ?? "";
    total.stderr += result.stderr ?? "";
    total.duration += result.duration ?? 0;
    total.exitCode = result.exitCode ?? 0;
  }
  return total;
}

function commandsOf(script: string): { after: string; words: string[] }[] {
  const commands = [{ after: ";", words: new Array<string>() }];
  for (const [token] of script.matchAll(/[;\n]|&&|\|\||>&2|(?:'[^']*'|"[^"]*"|[^\s;&|>'"])+/g)) {
    if (/^([;\n]|&&|\|\|)$/.test(token)) commands.push({ after: token, words: [] });
    else commands.at(-1)?.words.push(token.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  return commands.filter(({ words }) => words.length > 0);
}
