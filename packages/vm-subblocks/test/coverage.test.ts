import { readFileSync } from "node:fs";
import { CONFIG_KEYS, parseProperties, SLOT_FAMILIES, type KeySpec, type ValueSpec } from "@terramox/pve-client/config";
import { expect, test } from "vitest";
import { blocks, settings } from "../src/index.js";
import { exercise } from "./exercise.js";

const all = Object.entries({ ...blocks, ...settings }).map(([name, block]) => ({ name, ...exercise(block) }));

const VOLUME = "local:100/vm-100-disk-0.raw";
/** Two texts for what will not take just any. */
const TEXTS: Record<string, readonly [string, string]> = {
  file: [VOLUME, "local:100/vm-100-disk-1.raw"],
  format: ["raw", "qcow2"],
  ip: ["192.0.2.1/24", "192.0.2.2/24"],
  ip6: ["2001:db8::1/64", "2001:db8::2/64"],
};
/** What must stand beside a sub-key for its block not to be null. */
const BASES: Record<string, string> = { uuid: "sku=a" };

function textsFor(name: string, { type, values, min = 1 }: ValueSpec): readonly string[] {
  if (name in TEXTS) return TEXTS[name] ?? [];
  if (name === "size" && type === "string") return ["1G", "2G"];
  return type === "boolean"
    ? ["0", "1"]
    : type === "string"
      ? ["aaaa", values?.at(-1) ?? "bbbb"]
      : [`${min}`, `${min + 1}`];
}

/** The paths of the leaves that differ, with `*` for the slot. */
function differences(a: unknown, b: unknown, path: string): string[] {
  if (JSON.stringify(a) === JSON.stringify(b)) return [];
  if (typeof b !== "object" || b === null || Array.isArray(b)) return [path];
  return Object.entries(b).flatMap(([name, child]) =>
    differences((a as Record<string, unknown> | null)?.[name], child, `${path}.${name.replace(/^[a-z]+0$/, "*")}`),
  );
}

/** The attributes that change when only this key or sub-key does. */
function readBy(key: string, subKey: string | undefined, spec: ValueSpec, whole: KeySpec): string[] {
  const base = BASES[subKey ?? key] ?? (whole.defaultKey === "file" ? "local-lvm:vm-100-disk-0" : "");
  const [before = {}, after = {}] = textsFor(subKey ?? key, spec).map((text) => ({
    [key]: subKey === undefined ? text : `${base},${subKey}=${text}`,
  }));
  return all.flatMap(({ name, read }) => differences(read(before), read(after), name));
}

/** Proxmox returns neither of these, so they are shown to be written. */
function writtenBy(key: string, subKey: string | undefined): string[] {
  const sent = (name: string, value: unknown) => all.find((each) => each.name === name)?.change({}, value).params[key];
  if (key === "cipassword") {
    return sent("initialization", { user_account: { password: "a" } }) === "a"
      ? ["initialization.user_account.password"]
      : [];
  }
  if (subKey !== "import-from") return [];
  const volume = { datastore_id: "local", import_from: VOLUME };
  const lines = {
    "disk.*": sent("disk", { [key]: volume }),
    efi_disk: sent("efi_disk", volume),
    tpm_state: sent("tpm_state", volume),
  };
  return Object.entries(lines).flatMap(([path, line]) =>
    parseProperties(key, line).get(subKey) === VOLUME ? `${path}.import_from` : [],
  );
}

/** Every key and sub-key of Proxmox, under the name that the docs give it. */
const options = [
  ...Object.entries<KeySpec>(CONFIG_KEYS).map(([key, spec]) => ({ key, label: key, spec })),
  ...Object.entries<KeySpec>(SLOT_FAMILIES).map(([family, spec]) => ({
    key: `${family}0`,
    label: spec.properties?.media ? "DRIVE" : `${family}N`,
    spec,
  })),
].flatMap(({ key, label, spec }) =>
  (spec.properties ? Object.entries(spec.properties) : ([[undefined, spec]] as const)).map(([subKey, part]) => ({
    name: subKey === undefined ? label : `${label}.${subKey}`,
    ownName: subKey ?? key,
    attributes: [...readBy(key, subKey, part, spec), ...writtenBy(key, subKey)],
  })),
);

/** The rows of the table under a heading of docs/config-keys.md. */
function rowsUnder(heading: string): string[][] {
  const page = readFileSync(new URL("../../../docs/config-keys.md", import.meta.url), "utf8");
  const section = page.split(/^## /m).find((text) => text.startsWith(heading)) ?? "";
  return section
    .split("\n")
    .filter((line) => line.startsWith("| `"))
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
}

const namesIn = (cell = "") => [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => name);
const unique = <T>(items: T[]) => [...new Set(items)].sort();

test("every key and sub-key reaches an attribute, or the docs say why not", () => {
  const rows = rowsUnder("Without an attribute");
  const unreached = options.filter(({ attributes }) => attributes.length === 0);
  expect(unique(rows.flatMap(([names]) => namesIn(names)))).toEqual(unique(unreached.map(({ name }) => name)));
  expect(rows.filter(([, reason = ""]) => reason.length < 20)).toEqual([]);
});

test("the docs list every attribute that does not have Proxmox's name", () => {
  const renamed = options.flatMap(({ name, ownName, attributes: [attribute] }) =>
    attribute === undefined || attribute.split(".").at(-1) === ownName.replaceAll("-", "_")
      ? []
      : `${name} ${attribute}`,
  );
  expect(unique(rowsUnder("Under another name").map((row) => namesIn(row.join()).join(" ")))).toEqual(unique(renamed));
});
