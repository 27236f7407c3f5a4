import type { Simulator } from "@terramox/pve-simulator";
import { describe, expect, test, vi } from "vitest";
import { converge, errorsOf, inProcess } from "../support/in-process.js";

vi.mock("node:timers/promises", () => import("./short-pauses.js"));

const config = { id: 100, node_name: "pve2", disk: { scsi0: { datastore_id: "shared", size: "1" } } };
const always = (when: string) => ({ when, times: Infinity });
const emptyList = { kind: "answer", status: 200, reason: "OK", body: { data: [] } } as const;

async function managed() {
  const { sim, connect } = await inProcess();
  const token = sim.access.addToken({ "/": ["Administrator"] });
  const vm = (await connect(token)).resource("proxmox_vm");
  await vm.apply(config);
  return { sim, vm, token };
}

const migrate = (sim: Simulator, from: string, target: string) =>
  sim.api("POST", `/nodes/${from}/qemu/100/migrate`, { target, online: 1 });

const DISGUISES: Record<string, (sim: Simulator, token: string) => unknown> = {
  "the token loses every privilege": (sim, token) => sim.access.setPrivileges(token, { "/": [] }),
  "its node is down": (sim) => sim.nodes.down("pve2", "proxy-stopped"),
  "it has moved, and the cluster's list is empty": async (sim) => {
    await migrate(sim, "pve2", "pve3");
    sim.faults.inject(emptyList, always("GET /cluster/resources"));
  },
  "it has moved to a node that is down": async (sim) => {
    await migrate(sim, "pve2", "pve3");
    sim.nodes.down("pve3", "proxy-stopped");
  },
  "it moves on before every read": (sim) =>
    sim.requests.before(always("GET */100/pending"), ({ path }) => {
      const { node } = sim.vms.get(100);
      return path.includes(`/${node}/`) && migrate(sim, node, node === "pve2" ? "pve3" : "pve2");
    }),
  "a proxy answers 404 to everything": (sim) =>
    sim.faults.inject({ kind: "answer", status: 404, reason: "Not Found", body: "<html>" }, always("*")),
  "a proxy answers everything with an empty list": (sim) => sim.faults.inject(emptyList, always("*")),
};

describe("a VM stays in the state", () => {
  test.each(Object.entries(DISGUISES))("when %s", async (_, disguise) => {
    const { sim, vm, token } = await managed();
    await disguise(sim, token);
    await Promise.allSettled([vm.refresh()]);
    expect(vm.state?.id).toBe(100);
    await errorsOf(vm.destroy());
    expect(vm.state?.id).toBe(100);
    expect(sim.vms.has(100)).toBe(true);
  });

  test("when it migrates during the refresh", async () => {
    const { sim, vm } = await managed();
    sim.requests.before({ when: "GET */100/pending" }, () => migrate(sim, "pve2", "pve3"));
    expect(await vm.refresh()).toMatchObject({ id: 100, current_node: "pve3" });
    expect((await converge(vm, config)).action).toBe("update");
  });
});
