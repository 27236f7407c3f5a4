import type { Handler } from "../api/exchange.js";
import type { Cluster } from "../cluster/cluster.js";

/**
 * Calls the API as `root@pam`, as somebody in the web interface would, and resolves to the answer's `data`.
 * It waits for a task that the call starts, and throws if either fails. The log, hooks and faults do not see it.
 */
export type ApiCall = (
  method: "GET" | "POST" | "PUT" | "DELETE",
  path: string,
  params?: Readonly<Record<string, string | number | boolean | readonly string[]>>,
) => Promise<unknown>;

export function createApiCall(cluster: Cluster, dispatch: Handler): ApiCall {
  return async (method, path, params = {}) => {
    const { ticket, CSRFPreventionToken } = cluster.tickets.issue("root@pam");
    const headers = { cookie: `PVEAuthCookie=${ticket}`, csrfpreventiontoken: CSRFPreventionToken };
    const [via = ""] = cluster.nodes.keys();
    const { status, reason, body } = await dispatch({ via, method, path, params, headers });
    const { data, errors } = JSON.parse(typeof body === "string" ? "{}" : JSON.stringify(body)) as Record<
      string,
      unknown
    >;
    if (status !== 200)
      throw new Error(`${method} ${path}: ${status} ${reason} ${JSON.stringify(errors) ?? ""}`.trim());
    const task = typeof data === "string" ? cluster.tasks.find(data) : undefined;
    await task?.done;
    if (task?.error !== undefined) throw new Error(`${method} ${path}: ${task.exitStatus}`);
    return data;
  };
}
