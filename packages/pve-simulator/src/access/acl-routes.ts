import { needs, route, type Call } from "../api/route.js";
import { fail, failParameters, withPrefix } from "../core/errors.js";
import { listOf, matching, splitList } from "../schema/formats.js";
import { flag, required, text, type ValuesOf } from "../schema/schema.js";
import { userOf, type Access, type Grants } from "./access.js";
import type { Caller } from "./caller.js";
import { groupId, privilege, tokenId, userId } from "./formats.js";
import { builtInRoles } from "./roles.js";

const builtIn = builtInRoles();
const roleId = matching(/^[\w.-]+$/, (id) => `role name '${id}' contains invalid characters`);

const roleParams = { roleid: required({ format: roleId }) } as const;
const privs = { format: listOf(privilege) } as const;
const toManageRoles = needs("/access", "Sys.Modify");
const topPaths = ["/", "/access", "/access/groups", "/nodes", "/pool", "/sdn", "/storage", "/vms"];
const aclPath =
  /^\/(access(\/(groups|realm)(\/[\w.-]+)?)?|nodes(\/[\w.-]+)?|pool(\/[\w.-]+){0,3}|sdn(\/[\w.-]+){0,4}|storage(\/[\w.-]+)?|vms(\/[1-9]\d{2,})?|mapping(\/[\w.-]+){0,2})?$/;

const aclParams = {
  path: required(text),
  roles: required({ format: listOf(roleId) }),
  users: { format: listOf(userId) },
  groups: { format: listOf(groupId) },
  tokens: { format: listOf(tokenId) },
  propagate: flag,
  delete: flag,
} as const;

type AclChange = ValuesOf<typeof aclParams>;

/** Whoever may allocate a VM, storage or pool may also say who else gets at it. */
export function requireMayModify(caller: Caller, path: string): void {
  const area = /^\/(vms|storage|pool)\/./.exec(path)?.[1];
  const own = area ? [{ vms: "VM", storage: "Datastore" }[area] ?? "Pool"].map((name) => `${name}.Allocate`) : [];
  caller.requireAny(path || "/access", "Permissions.Modify", ...own);
}

/** Roles, the access control list, and the privileges that follow from them. */
export const aclRoutes = [
  route("GET /access/permissions", {
    permission: "all",
    params: { path: text, userid: { pattern: /^[^\s:/]+@[A-Za-z][\w.-]+(![A-Za-z][\w.-]+)?$/ } },
    handle({ cluster: { access }, caller, params: { path, userid = caller.id } }) {
      if (userid !== caller.id && userOf(userid) !== caller.id) caller.require("/access", "Sys.Audit");
      const at = (where: string): [string, object] => [
        where,
        Object.fromEntries(
          [...access.privileges(userid, where)].map(([name, propagates]) => [name, Number(propagates)]),
        ),
      ];
      if (path) return Object.fromEntries([at(path)]);
      return Object.fromEntries(
        knownPaths(access)
          .map(at)
          .filter(([, held]) => Object.keys(held).length > 0),
      );
    },
  }),
  route("GET /access/acl", {
    permission: "all",
    params: {},
    handle: ({ cluster, caller }) =>
      [...cluster.access.acl]
        .filter(([path]) => caller.can("/access", "Sys.Audit") || caller.can(path, "Permissions.Modify"))
        .flatMap(([path, subjects]) =>
          [...subjects].flatMap(([subject, roles]) => {
            const type = subject.startsWith("@") ? "group" : subject.includes("!") ? "token" : "user";
            const ugid = subject.replace(/^@/, "");
            return [...roles].map(([roleid, propagates]) => ({
              path,
              type,
              ugid,
              roleid,
              propagate: Number(propagates),
            }));
          }),
        ),
  }),
  route("PUT /access/acl", {
    permission: (caller, raw) => requireMayModify(caller, typeof raw.path === "string" ? raw.path : ""),
    params: aclParams,
    handle: updateAcl,
  }),
  route("GET /access/roles", {
    permission: "all",
    params: {},
    handle: ({ cluster }) =>
      [...cluster.access.roles].map(([roleid, held]) => ({
        roleid,
        privs: [...held].sort().join(","),
        special: Number(builtIn.has(roleid)),
      })),
  }),
  route("GET /access/roles/{roleid}", {
    permission: "all",
    params: roleParams,
    handle: ({ cluster, params }) =>
      Object.fromEntries([...roleOf(cluster.access, params.roleid)].map((name) => [name, 1])),
  }),
  route("POST /access/roles", {
    permission: toManageRoles,
    params: { ...roleParams, privs },
    handle({ cluster: { access }, params }) {
      if (/^PVE/i.test(params.roleid)) {
        failParameters({ roleid: "cannot use role ID starting with the (case-insensitive) 'PVE' namespace" });
      }
      if (access.roles.has(params.roleid)) fail(`create role failed: role '${params.roleid}' already exists`);
      access.roles.set(params.roleid, new Set(splitList(params.privs)));
    },
  }),
  route("PUT /access/roles/{roleid}", {
    permission: toManageRoles,
    params: { ...roleParams, privs, append: { ...flag, requires: "privs" } },
    handle({ cluster: { access }, params }) {
      if (builtIn.has(params.roleid)) fail(`auto-generated role '${params.roleid}' cannot be modified`);
      const held = withPrefix("update role failed: ", () => roleOf(access, params.roleid));
      access.roles.set(params.roleid, new Set([...(params.append ? held : []), ...splitList(params.privs)]));
    },
  }),
  route("DELETE /access/roles/{roleid}", {
    permission: toManageRoles,
    params: roleParams,
    handle({ cluster: { access }, params }) {
      if (builtIn.has(params.roleid)) fail(`auto-generated role '${params.roleid}' cannot be deleted`);
      withPrefix("delete role failed: ", () => roleOf(access, params.roleid));
      access.roles.delete(params.roleid);
      for (const subjects of access.acl.values()) for (const roles of subjects.values()) roles.delete(params.roleid);
    },
  }),
];

function roleOf(access: Access, id: string): ReadonlySet<string> {
  return access.roles.get(id) ?? fail(`role '${id}' does not exist`);
}

function knownPaths({ acl, pools }: Access): string[] {
  const members = [...pools.values()].flatMap(({ vms, storages }) => [
    ...[...vms].map((vmid) => `/vms/${vmid}`),
    ...[...storages].map((id) => `/storage/${id}`),
  ]);
  return [...topPaths, ...acl.keys(), ...members];
}

/** Without `Permissions.Modify`, a caller hands out and takes away only what it holds itself. */
function checkDelegation(held: Grants, role: string, privileges: ReadonlySet<string>, params: AclChange): void {
  if (held.has("Permissions.Modify")) return;
  const refuse = (rest: string): never =>
    failParameters({ role: `Cannot ${params.delete ? "remove" : "add"} role '${role}' ${rest}` });
  for (const name of privileges) {
    if (!held.has(name)) refuse("- requires 'Permissions.Modify' or superset of privileges.");
    if ((params.propagate ?? true) && !held.get(name) && !params.delete) {
      refuse("with propagation - requires 'Permissions.Modify' or propagated superset of privileges.");
    }
  }
  if (role === "NoAccess") refuse("- requires 'Permissions.Modify'");
}

function updateAcl({ cluster: { access }, caller, params }: Call<AclChange>): void {
  if (!params.users && !params.groups && !params.tokens) {
    const complaint = "either 'users', 'groups' or 'tokens' is required.";
    failParameters({ users: complaint, groups: complaint, tokens: complaint });
  }
  const path = `/${params.path.split("/").filter(Boolean).join("/")}`;
  if (!params.delete && !aclPath.test(path)) failParameters({ path: `invalid ACL path '${params.path}'` });
  const roles = splitList(params.roles);
  const subjects = withPrefix("ACL update failed: ", () => {
    for (const role of roles) checkDelegation(access.privileges(caller.id, path), role, roleOf(access, role), params);
    const hasGroup = (id: string): boolean => [...access.users.values()].some(({ groups }) => groups.has(id));
    const noToken = (id: string): never => fail(`no such token '${id.split("!")[1]}' for user '${userOf(id)}'`);
    return [
      ...splitList(params.groups).map((id) => (hasGroup(id) ? `@${id}` : fail(`group '${id}' does not exist`))),
      ...splitList(params.users).map((id) => (access.users.has(id) ? id : fail(`user '${id}' does not exist`))),
      ...splitList(params.tokens).map((id) => (access.tokens.has(id) ? id : noToken(id))),
    ];
  });
  for (const subject of subjects) {
    for (const role of roles) {
      if (params.delete) access.acl.get(path)?.get(subject)?.delete(role);
      else access.grant(path, subject, role, params.propagate);
    }
  }
}
