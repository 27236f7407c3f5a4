import { fail } from "../core/errors.js";
import { matching } from "../schema/formats.js";
import type { Format } from "../schema/schema.js";
import { builtInRoles } from "./roles.js";

const name = "[A-Za-z][\\w.-]+";
const user = `[^\\s:/]+@${name}`;
const privileges = builtInRoles().get("Administrator");

export const realmId = matching(new RegExp(`^${name}$`), () => "value does not look like a valid realm");
export const groupId = matching(/^[\w.-]+$/, (id) => `group name '${id}' contains invalid characters`);
export const tokenId = matching(
  new RegExp(`^${user}!${name}$`),
  (id) => `value '${id}' does not look like a valid token ID`,
);
export const privilege: Format = (value) => privileges?.has(value) || fail(`invalid privilege '${value}'`);

export const userId: Format = (id) => {
  if (id.length < 3) fail(`user name '${id}' is too short`);
  if (id.length > 64) fail(`user name '${id}' is too long (${id.length} > 64)`);
  if (!new RegExp(`^${user}$`).test(id)) fail(`value '${id}' does not look like a valid user name`);
};
