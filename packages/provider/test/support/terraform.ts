import { createWorkspace, startProvider } from "@terramox/acctest";
import { afterAll, onTestFinished } from "vitest";
import { providerExecutable } from "../executable.js";

export const ADDRESS = "terraform.local/terramox/proxmox";

let shared: ReturnType<typeof startProvider> | undefined;
afterAll(async () => (await shared)?.stop());

/** Text that stands in HCL as it is. */
export class Raw {
  constructor(readonly text: string) {}
}

/** A value as an HCL expression. */
export function hcl(value: unknown): string {
  if (value instanceof Raw) return value.text;
  if (Array.isArray(value)) return `[${value.map(hcl).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");
  if (typeof value !== "object" || value === null) return String(value);
  return `{ ${Object.entries(value)
    .map(([name, child]) => `${name} = ${hcl(child)}`)
    .join(", ")} }`;
}

/** A top-level block, such as `block('resource "proxmox_vm" "a"', { node_name: "pve" })`. */
export function block(header: string, attributes: Record<string, unknown>): string {
  const lines = Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined ? [] : `  ${name} = ${hcl(value)}\n`,
  );
  return `${header} {\n${lines.join("")}}\n`;
}

/**
 * A workspace of the real CLI that ends with the test. All tests of a file share one provider process, unless
 * `launched` has the CLI start its own, as signals, aliases and TF_LOG need.
 */
export async function terraform(config: Record<string, unknown>, { launched = false } = {}) {
  const executable = await providerExecutable();
  const provider = launched ? { executable } : await (shared ??= startProvider(executable));
  const tf = await createWorkspace({ providers: { [ADDRESS]: provider } });
  onTestFinished(() => tf.close());
  tf.write({ "provider.tf": block('provider "proxmox"', config) });
  return tf;
}
