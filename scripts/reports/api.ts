import { join, resolve } from "node:path";
import ts from "typescript";
import type { Package } from "../support/workspace.js";

const printer = ts.createPrinter({ removeComments: true });

/** A report for each built package: every export's declaration, and the unexported types that those mention. */
export function apiReports(packages: readonly Package[]): Record<string, string> {
  const files = packages.flatMap(entriesOf).map(({ file }) => file);
  const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, types: [], noLib: true });
  return Object.fromEntries(packages.map((item) => [join(item.directory, "api-report.txt"), report(program, item)]));
}

function entriesOf({ name, directory, exports = {} }: Package): { specifier: string; file: string }[] {
  return Object.entries(exports).flatMap(([path, target]) =>
    typeof target === "string"
      ? []
      : { specifier: name + path.slice(1), file: join(directory, target.import.replace(/\.js$/, ".d.ts")) },
  );
}

function report(program: ts.Program, item: Package): string {
  const checker = program.getTypeChecker();
  const original = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const statementsOf = (symbol: ts.Symbol): ts.Node[] =>
    (symbol.declarations ?? [])
      .map((node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node))
      .filter((node) => !ts.isSourceFile(node) && ts.isSourceFile(node.parent))
      .filter((node) => resolve(node.getSourceFile().fileName).startsWith(join(item.directory, "dist")));

  const exported = new Set<ts.Symbol>();
  const sections = entriesOf(item).map(({ specifier, file }) => {
    const source = program.getSourceFile(file);
    const module = source && checker.getSymbolAtLocation(source);
    if (module === undefined) throw new Error(`${specifier} has no built types.`);
    const symbols = checker.getExportsOfModule(module).sort((a, b) => (a.name < b.name ? -1 : 1));
    const texts = symbols.map((symbol) => {
      exported.add(original(symbol));
      return [`// ${symbol.name}`, ...statementsOf(original(symbol)).map(print)].join("\n");
    });
    return [`// ===== ${specifier}`, ...texts].join("\n\n");
  });

  // A set's iteration also visits what is added on the way.
  const reached = new Set(exported);
  function visit(node: ts.Node): void {
    const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    if (symbol !== undefined) reached.add(original(symbol));
    node.forEachChild(visit);
  }
  for (const symbol of reached) statementsOf(symbol).forEach(visit);
  const mentioned = [...reached].filter((symbol) => !exported.has(symbol)).flatMap(statementsOf);
  if (mentioned.length > 0)
    sections.push(["// ===== Mentioned, not exported", ...mentioned.map(print).sort()].join("\n\n"));

  return `// The public API of ${item.name}. Written by "npm run api".\n\n${sections.join("\n\n")}\n`;
}

function print(node: ts.Node): string {
  // The suffixes and aliases that bundling adds depend on the order of files, not on the API.
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^(export )?(declare )?/, "")
    .replace(/(?<=\w)\$\d+\b|\b_terramox_\w+\./g, "");
}
