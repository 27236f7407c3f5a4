const CONTENT_TYPES = ["iso", "import", "vztmpl"] as const;
export type ContentType = (typeof CONTENT_TYPES)[number];

const PACKINGS = ["gz", "xz", "zst", "bz2"] as const;
export type Packing = (typeof PACKINGS)[number];

const EXTENSIONS: Readonly<Record<ContentType, { readonly pattern: RegExp; readonly words: string }>> = {
  iso: { pattern: /.\.(iso|img)$/i, words: ".iso or .img" },
  import: { pattern: /.\.(qcow2|raw|vmdk|ova)$/, words: ".qcow2, .raw, .vmdk or .ova" },
  vztmpl: { pattern: /.\.tar(\.(gz|xz|zst|bz2))?$/i, words: ".tar, .tar.gz, .tar.xz, .tar.zst or .tar.bz2" },
};

export function isContentType(value: unknown): value is ContentType {
  return CONTENT_TYPES.some((type) => type === value);
}

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** A source as messages show it. A URL loses its login and its query, which may be secrets. */
export function describeSource(source: string): string {
  if (!isUrl(source)) return source;
  if (!URL.canParse(source)) return "the URL";
  const { origin, pathname } = new URL(source);
  return origin + pathname;
}

function baseName(source: string): string {
  const name = describeSource(source).split(/[/\\]/).at(-1) ?? "";
  return isUrl(source)
    ? name.replace(/%[0-9a-f]{2}/gi, (code) => String.fromCharCode(parseInt(code.slice(1), 16)))
    : name;
}

/** How a source is packed, going by its name. */
export function packingOf(source: string): Packing | undefined {
  return PACKINGS.find((packing) => baseName(source).toLowerCase().endsWith(`.${packing}`));
}

/** The source's own name, in the characters that Proxmox keeps. A container template stays packed, the rest does not. */
export function defaultFileName(source: string, content: ContentType): string {
  const name = baseName(source).replace(/[^\w.-]/g, "_");
  return content !== "vztmpl" && packingOf(source) ? name.slice(0, name.lastIndexOf(".")) : name;
}

/** Why Proxmox would refuse a name, and what to do about it. */
export function fileNameProblem(name: string, content: ContentType): string | undefined {
  const { pattern, words } = EXTENSIONS[content];
  if (pattern.test(name)) return undefined;
  const problem = `Proxmox takes "${content}" content only under a name that ends in ${words}, which "${name}" does not.`;
  if (content === "import" && /\.img$/i.test(name)) {
    return `${problem} Set file_name to the image's real format: Ubuntu's .img files are "${name.slice(0, -4)}.qcow2".`;
  }
  const fitting = CONTENT_TYPES.find((other) => EXTENSIONS[other].pattern.test(name));
  return `${problem} Set ${fitting ? `content_type = "${fitting}", or ` : ""}file_name.`;
}
