import { expect, it } from "vitest";
import { simulate } from "./harness.js";

it("an unknown task has no status, but a log that says so", async () => {
  const { sim } = await simulate();
  const task = "/nodes/pve/tasks/UPID:pve:00000001:00000001:00000001:qmstart:100:root@pam:";
  await expect(sim.api("GET", `${task}/status`)).rejects.toThrow("no such task");
  expect(await sim.api("GET", `${task}/log`)).toEqual([{ n: 1, t: "unable to open file - No such file or directory" }]);
});

it("`errors` overrules `statusfilter` in a task list", async () => {
  const { sim } = await simulate();
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100 });
  await expect(sim.api("POST", "/nodes/pve/qemu/101/status/start")).rejects.toThrow("does not exist");
  expect(await sim.api("GET", "/nodes/pve/tasks", { errors: 1, statusfilter: "ok" })).toMatchObject([{ id: "101" }]);
});
