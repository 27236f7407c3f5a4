import { needs, needsAny, route, type Context, type Route } from "../api/route.js";
import { vmParams } from "../schema/formats.js";
import { integer, required } from "../schema/schema.js";
import { Agent } from "./agent.js";

const unrestricted = "VM.GuestAgent.Unrestricted";

/** A command without parameters. Proxmox hands the agent's answer on as `result`. */
function query(method: "GET" | "POST", name: string, answer: (agent: Agent, context: Context) => unknown): Route {
  return route(`${method} /nodes/{node}/qemu/{vmid}/agent/${name}`, {
    permission: needsAny("/vms/{vmid}", "VM.GuestAgent.Audit", unrestricted),
    protected: true,
    params: vmParams,
    handle: async (call) => ({ result: answer(await Agent.reach(call), call) }),
  });
}

export const agentRoutes = [
  query("POST", "ping", () => ({})),
  query("GET", "network-get-interfaces", (agent) => agent.interfaces()),
  query("GET", "get-host-name", (agent) => ({ "host-name": agent.hostname })),
  query("GET", "get-time", (_, { cluster }) => cluster.clock.seconds() * 1e9),
  query("GET", "get-timezone", () => ({ zone: "UTC", offset: 0 })),
  query("GET", "get-users", () => []),
  query("GET", "get-osinfo", () => ({ id: "linux", name: "Linux", machine: "x86_64" })),
  route("POST /nodes/{node}/qemu/{vmid}/agent/exec", {
    permission: needs("/vms/{vmid}", unrestricted),
    params: { ...vmParams, command: required({ type: "array" }), "input-data": { maxLength: 65536 } },
    handle: async (call) => ({
      pid: await (await Agent.reach(call)).exec(call.params.command, call.params["input-data"]),
    }),
  }),
  route("GET /nodes/{node}/qemu/{vmid}/agent/exec-status", {
    permission: needs("/vms/{vmid}", unrestricted),
    protected: true,
    params: { ...vmParams, pid: required(integer) },
    handle: async (call) => (await Agent.reach(call)).execStatus(call.params.pid),
  }),
];
