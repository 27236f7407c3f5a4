/** How the CLI gets at a provider. */
export type ProviderSource =
  /** A program, or a `.js`, `.cjs` or `.mjs` script for this Node. The CLI starts it several times per command. */
  | { readonly executable: string }
  /** A filesystem mirror that holds the provider. `init` runs before the first command. */
  | { readonly mirror: string; readonly version?: string }
  /** A running provider: its entry in `TF_REATTACH_PROVIDERS`, or that variable's whole text. */
  | { readonly reattach: object | string };

/** Providers by full address, such as `terraform.local/example/notes`. The last part is the name used in HCL. */
export type Providers = Readonly<Record<string, ProviderSource>>;

/** The program and arguments that start an executable or a script. */
export function commandOf(executable: string): [string, ...string[]] {
  return /\.[cm]?js$/.test(executable) ? [process.execPath, executable] : [executable];
}

export function localName(address: string): string {
  const [, name] = /^[^/]+\/[^/]+\/([^/]+)$/.exec(address) ?? [];
  if (name === undefined) throw new Error(`"${address}" is not a provider address of the form host/namespace/type.`);
  return name;
}
