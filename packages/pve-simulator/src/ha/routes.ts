import { needs, route, type Context } from "../api/route.js";
import { requireQuorum, type Cluster } from "../cluster/cluster.js";
import { digestOf } from "../core/digest.js";
import { fail } from "../core/errors.js";
import { configId, listOf, matching, nodeParam, splitList } from "../schema/formats.js";
import { count, flag, required, type ValuesOf } from "../schema/schema.js";
import type { Resource } from "./high-availability.js";
import { managerStatus } from "./status.js";

const toRead = needs("/", "Sys.Audit");
const toWrite = needs("/", "Sys.Console");
const type = { enum: ["ct", "vm"] } as const;
const sid = required({
  format: matching(/^([a-z]+:\S+|\d+)$/, () => "value does not look like a valid ha resource id"),
});
const settings = {
  state: { enum: ["started", "stopped", "enabled", "disabled", "ignored"] },
  max_restart: count,
  max_relocate: count,
  failback: flag,
  comment: { maxLength: 4096 },
  group: { format: configId },
} as const;

/** HA resources and the manager's view of them. */
export const haRoutes = [
  route("GET /cluster/ha/status/current", { permission: toRead, params: {}, handle: managerStatus }),
  route("GET /cluster/ha/resources", {
    permission: toRead,
    params: { type },
    handle: ({ cluster, params }) =>
      params.type === "ct" ? [] : [...cluster.ha.resources.keys()].map((vmid) => shown(cluster, vmid)),
  }),
  route("GET /cluster/ha/resources/{sid}", {
    permission: toRead,
    params: { sid },
    handle: ({ cluster, params }) => shown(cluster, vmidOf(cluster, params.sid)),
  }),
  route("POST /cluster/ha/resources", {
    permission: toWrite,
    params: { sid, type, ...settings },
    handle({ cluster, node, params }) {
      requireQuorum(node);
      const vmid = vmidOf(cluster, params.sid);
      if (params.type === "ct") fail("types does not match");
      const resource = resourceFrom(params);
      if (!cluster.guests.has(vmid)) fail(`resource 'vm:${vmid}' does not exist in cluster`);
      if (cluster.ha.has(vmid)) fail(`create resource failed: resource ID 'vm:${vmid}' already defined`);
      cluster.ha.add(vmid, resource.state, resource);
    },
  }),
  route("PUT /cluster/ha/resources/{sid}", {
    permission: toWrite,
    params: { sid, ...settings, delete: { format: listOf(configId), maxLength: 4096 }, digest: { maxLength: 64 } },
    handle({ cluster, params }) {
      const { ha } = cluster;
      const vmid = vmidOf(cluster, params.sid);
      const changes = resourceFrom(params);
      const error = ha.errorOf(vmid);
      if (error !== undefined && params.state !== "disabled") fail(error);
      const refuse = (text: string): never => fail(`update resources config failed: ${text}`);
      if (params.digest && params.digest !== digestOf([...ha.resources])) {
        refuse("detected modified configuration - file changed by other user? Try again.");
      }
      const current = ha.resources.get(vmid) ?? refuse(`no such resource 'vm:${vmid}'`);
      const deleted = splitList(params.delete);
      for (const key of deleted) if (!Object.hasOwn(settings, key)) refuse(`no such option '${key}'`);
      const kept = Object.entries({ ...current, ...changes }).filter(([key]) => !deleted.includes(key));
      ha.resources.set(vmid, Object.fromEntries(kept));
    },
  }),
  route("DELETE /cluster/ha/resources/{sid}", {
    permission: toWrite,
    params: { sid, purge: flag },
    handle({ cluster, params }) {
      const vmid = vmidOf(cluster, params.sid);
      if (!cluster.ha.has(vmid)) fail(`cannot delete service 'vm:${vmid}', not HA managed!`);
      cluster.ha.remove(vmid);
    },
  }),
  ...["migrate", "relocate"].map((action) =>
    route(`POST /cluster/ha/resources/{sid}/${action}`, {
      permission: toWrite,
      params: { sid, node: nodeParam },
      handle: (call) => move(call, vmidOf(call.cluster, call.params.sid), call.params.node, action === "migrate"),
    }),
  ),
];

/** Only VMs can be resources here. */
function vmidOf({ guests }: Cluster, id: string): number {
  if (/^\d+$/.test(id) && !guests.has(Number(id))) fail(`unable to detect SID from VMID - VM/CT ${id} does not exist`);
  return Number(/^(?:vm:)?(\d+)$/.exec(id)?.[1] ?? fail(`no such resource '${id}'`));
}

function resourceFrom({
  state,
  max_restart,
  max_relocate,
  failback,
  comment,
  group,
}: ValuesOf<typeof settings>): Resource {
  if (group !== undefined) fail("invalid parameter 'group': ha groups have been migrated to rules");
  const all = {
    state,
    max_restart,
    max_relocate,
    comment,
    failback: failback === undefined ? undefined : Number(failback),
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

function shown({ ha }: Cluster, vmid: number): object {
  const resource = ha.resources.get(vmid) ?? fail(`no such resource 'vm:${vmid}'`);
  return { sid: `vm:${vmid}`, type: "vm", ...resource, digest: digestOf([...ha.resources]) };
}

function move({ cluster: { ha } }: Context, vmid: number, node: string, online: boolean): object {
  if (!ha.isManaged(vmid)) fail(`resource 'vm:${vmid}' is not HA managed`);
  const error = ha.errorOf(vmid);
  if (error !== undefined) fail(error);
  ha.order(vmid, { move: { node, online } });
  return { sid: `vm:${vmid}`, "requested-node": node };
}
