import { userOf } from "../access/access.js";
import type { Caller } from "../access/caller.js";
import { Envelope, PlainText, route, type Call } from "../api/route.js";
import { fail, failParameters } from "../core/errors.js";
import { listOf, matching, nodeParam, splitList, vmidParam } from "../schema/formats.js";
import { count, flag, integer, required, text } from "../schema/schema.js";
import type { Task } from "./task.js";

const taskParams = { node: nodeParam, upid: required(text) } as const;
const statusType = matching(/^(ok|error|warning|unknown)$/i, (status) => `invalid status '${status}'`);

export const taskRoutes = [
  route("GET /nodes/{node}/tasks/{upid}/status", {
    permission: "all",
    protected: true,
    params: taskParams,
    handle(call) {
      const task = taskOf(call, "Sys.Audit");
      return { ...describe(task), status: task.exitStatus ? "stopped" : "running", exitstatus: task.exitStatus };
    },
  }),
  route("GET /nodes/{node}/tasks/{upid}/log", {
    permission: "all",
    protected: true,
    params: { ...taskParams, start: count, limit: count, download: flag },
    handle(call) {
      if (call.params.download) return downloadLog(call, call.params.start ?? call.params.limit);
      const { start = 0, limit = 50 } = call.params;
      const lines = findTask(call, "Sys.Audit")?.lines ?? ["unable to open file - No such file or directory"];
      const all = (lines.length > 0 ? lines : ["no content"]).map((t, index) => ({ n: index + 1, t }));
      return new Envelope({ data: all.slice(start, limit === 0 ? undefined : start + limit), total: all.length });
    },
  }),
  route("GET /nodes/{node}/tasks/{upid}", {
    permission: "all",
    params: taskParams,
    handle: () => [{ name: "log" }, { name: "status" }],
  }),
  route("DELETE /nodes/{node}/tasks/{upid}", {
    permission: "all",
    params: taskParams,
    handle: (call) => taskOf(call, "Sys.Modify").interrupt?.(),
  }),
  route("GET /nodes/{node}/tasks", {
    permission: "all",
    params: {
      node: nodeParam,
      vmid: { ...vmidParam, required: false },
      start: count,
      limit: count,
      since: integer,
      until: integer,
      errors: flag,
      source: { enum: ["archive", "active", "all"] },
      statusfilter: { format: listOf(statusType) },
      typefilter: text,
      userfilter: text,
    },
    handle({ cluster, node, caller, params }) {
      const { start = 0, limit = 50, source = "archive", since = 0, until = Infinity, userfilter = "" } = params;
      const statuses = params.errors ? ["error", "warning", "unknown"] : splitList(params.statusfilter?.toLowerCase());
      const auditor = caller.can(`/nodes/${node.name}`, "Sys.Audit");
      const tasks = cluster.tasks.all().filter((task) => {
        const { id, type, user } = task.identity;
        return (
          task.identity.node === node.name &&
          (auditor || owns(caller, user)) &&
          (source === "all" || (source === "active") === (task.exitStatus === undefined)) &&
          (params.vmid === undefined || id === String(params.vmid)) &&
          (!params.typefilter || type === params.typefilter) &&
          user.toLowerCase().includes(userfilter.toLowerCase()) &&
          task.startTime >= since &&
          task.startTime <= until &&
          (statuses.length === 0 || statuses.includes(outcomeOf(task)))
        );
      });
      const data = tasks
        .slice(start, start + limit)
        .map((task) =>
          task.exitStatus === undefined
            ? { ...describe(task), ...task.identity, tokenid: undefined, saved: "0", status: "RUNNING" }
            : { ...describe(task), endtime: task.endTime, status: task.exitStatus },
        );
      return new Envelope({ data, total: tasks.length || undefined });
    },
  }),
  route("GET /cluster/tasks", {
    permission: "all",
    params: {},
    handle({ cluster, caller }) {
      const auditor = caller.can("/", "Sys.Audit");
      // Tasks are compared by user here, so a token does not see even its own.
      return cluster.tasks
        .all()
        .filter((task, age) => (age < 25 || !task.exitStatus) && (auditor || userOf(task.identity.user) === caller.id))
        .map(({ identity, upid, startTime, endTime, exitStatus }) => {
          const saved = exitStatus === undefined ? "0" : "1";
          return {
            ...identity,
            ...ownerOf(identity.user),
            upid,
            starttime: startTime,
            endtime: endTime,
            status: exitStatus,
            saved,
          };
        });
    },
  }),
];

function findTask(
  { cluster, node, caller, params: { upid } }: Call<{ upid: string }>,
  privilege: string,
): Task | undefined {
  const [, user] =
    /^UPID:[a-zA-Z0-9-]+:[0-9A-F]{8}:[0-9A-F]{8,9}:[0-9A-F]{8}:[^:\s]+:[^:\s]*:([^:\s]+):$/i.exec(upid) ?? [];
  if (user === undefined) failParameters({ upid: "unable to parse worker upid" });
  if (!owns(caller, user)) caller.require(`/nodes/${node.name}`, privilege);
  const task = cluster.tasks.find(upid);
  return task?.identity.node === node.name ? task : undefined;
}

function downloadLog(call: Call<{ upid: string }>, window: number | undefined): PlainText {
  const { lines } = taskOf(call, "Sys.Audit");
  if (window !== undefined) fail("'download' cannot be used together with 'start' or 'limit' parameters");
  return new PlainText(lines.map((line) => `${line}\n`).join(""));
}

function taskOf(call: Call<{ upid: string }>, privilege: string): Task {
  return findTask(call, privilege) ?? failParameters({ upid: "no such task" });
}

/** A user also owns the tasks of its tokens. */
function owns(caller: Caller, user: string): boolean {
  return caller.id === user || caller.id === userOf(user);
}

function outcomeOf({ exitStatus }: Task): string {
  if (exitStatus === undefined) return "unknown";
  return exitStatus === "OK" ? "ok" : exitStatus.startsWith("WARNINGS: ") ? "warning" : "error";
}

function describe({ identity, upid, pid, pstart, startTime }: Task): Record<string, unknown> {
  return { ...identity, ...ownerOf(identity.user), upid, pid, pstart, starttime: startTime };
}

function ownerOf(id: string): object {
  const [user, tokenid] = id.split("!");
  return { user, tokenid };
}
