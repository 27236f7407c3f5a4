import { fail } from "../core/errors.js";
import type { Format, Schema } from "./schema.js";

/** Splits at commas, semicolons and white space; or only at NUL, if the list has one. */
export function splitList(list = ""): string[] {
  return list.split(list.includes("\0") ? "\0" : /[,;\s]+/).filter((item) => item !== "");
}

/** A list whose items each have `format`. */
export function listOf(format: Format): Format {
  return Object.assign((list: string) => splitList(list).map((item) => format(item)), { isList: true as const });
}

/** A format that is one pattern and one complaint. */
export function matching(pattern: RegExp, complaint: (value: string) => string): Format {
  return (value) => pattern.test(value.replace(/\n$/, "")) || fail(complaint(value));
}

const label = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";

export const dnsName = matching(
  new RegExp(`^(?:${label}\\.)*${label}$`),
  () => "value does not look like a valid DNS name",
);
export const nodeName = matching(new RegExp(`^${label}$`), () => "value does not look like a valid node name");
export const vmId = matching(/^[1-9]\d{2,8}$/, () => "value does not look like a valid VM ID");
export const configId = matching(/^[a-z][a-z0-9_-]+$/i, (id) => `invalid configuration ID '${id}'`);

export function storageId(id: string): void {
  if (id.length < 2) fail(`storage ID '${id}' cannot be shorter than 2 characters`);
  if (!/^[a-z][a-z0-9_.-]*[a-z0-9]$/i.test(id)) fail(`storage ID '${id}' contains illegal characters`);
}

export const volumeId = matching(/^[a-z][a-z0-9_.-]*[a-z0-9]:.+$/i, (id) => `unable to parse volume ID '${id}'`);

export function poolId(id: string): void {
  if (id.split("/").length > 3) fail(`pool name '${id}' nested too deeply (max levels = 3)`);
  if (!/^[\w.-]+(\/[\w.-]+){0,2}$/.test(id)) fail(`pool name '${id}' contains invalid characters`);
}

export const nodeParam = { format: nodeName, required: true } as const satisfies Schema;
export const vmidParam = {
  type: "integer",
  format: vmId,
  minimum: 100,
  maximum: 999999999,
  required: true,
} as const satisfies Schema;

/** The two parameters in the path of every call for one VM. */
export const vmParams = { node: nodeParam, vmid: vmidParam } as const;
