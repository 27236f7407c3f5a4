import { ProviderError } from "@terramox/framework";

/** Reads `100` or `pve/100`. The node is only a first guess at where the VM is. */
export function parseImportId(text: string): { id: number; node: string | undefined } {
  const [, node, digits] = /^(?:([a-z0-9][a-z0-9.-]*)\/)?([1-9]\d{2,8})$/i.exec(text.trim()) ?? [];
  if (digits !== undefined) return { id: Number(digits), node };
  const detail = `${JSON.stringify(text.slice(0, 80))} is neither a VM ID from 100 up, such as 104, nor a node and a VM ID, such as pve/104.`;
  throw new ProviderError("Invalid import ID", { detail });
}
