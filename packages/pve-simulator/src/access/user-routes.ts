import { needs, route, type Permission } from "../api/route.js";
import { fail, failParameters } from "../core/errors.js";

import { flag, required, text } from "../schema/schema.js";
import { userOf, type Access } from "./access.js";
import { userId } from "./formats.js";

const userid = required({
  format: userId,
  maxLength: 64,
});
const tokenParams = { userid, tokenid: required({ pattern: /^[A-Za-z][\w.-]+$/ }) } as const;
const toManageUsers = needs("/access/groups", "User.Modify");
const toManageTokens: Permission = (caller, raw) => {
  if (caller.id !== raw.userid) caller.require("/access/groups", "User.Modify");
};

/** Making and removing users and their tokens. */
export const userRoutes = [
  route("POST /access/users", {
    permission: toManageUsers,
    params: { userid, password: { minLength: 8, maxLength: 64 }, comment: text },
    handle({ cluster: { access }, params }) {
      if (access.users.has(params.userid)) fail(`create user failed: user '${params.userid}' already exists`);
      access.users.set(params.userid, { password: params.password, groups: new Set() });
    },
  }),
  route("DELETE /access/users/{userid}", {
    permission: toManageUsers,
    params: { userid },
    handle({ cluster: { access }, params }) {
      if (params.userid === "root@pam") fail("delete user failed: cannot delete user 'root@pam'");
      if (!access.users.delete(params.userid)) fail(`delete user failed: no such user ('${params.userid}')`);
      for (const id of [params.userid, ...access.tokens.keys()]) if (userOf(id) === params.userid) forget(access, id);
    },
  }),
  route("POST /access/users/{userid}/token/{tokenid}", {
    permission: toManageTokens,
    params: { ...tokenParams, privsep: flag, comment: text },
    handle({ cluster: { access, random }, params: { userid, tokenid, privsep = true, comment } }) {
      const [id, secret] = [`${userid}!${tokenid}`, random.uuid()];
      if (!access.users.has(userid)) fail(`no such user ('${userid}')`);
      if (access.tokens.has(id)) failParameters({ tokenid: "Token already exists." });
      access.tokens.set(id, { secret, separated: privsep });
      return { "full-tokenid": id, value: secret, info: { privsep: Number(privsep), comment } };
    },
  }),
  route("DELETE /access/users/{userid}/token/{tokenid}", {
    permission: toManageTokens,
    params: tokenParams,
    handle({ cluster: { access }, params: { userid, tokenid } }) {
      if (!access.tokens.has(`${userid}!${tokenid}`)) fail(`no such token '${tokenid}' for user '${userid}'`);
      forget(access, `${userid}!${tokenid}`);
    },
  }),
];

function forget({ tokens, acl }: Access, id: string): void {
  tokens.delete(id);
  for (const subjects of acl.values()) subjects.delete(id);
}
