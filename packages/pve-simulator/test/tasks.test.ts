import { expect, it } from "vitest";
import { simulate, withToken } from "./harness.js";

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

it("an empty task list has no `total`", async () => {
  const { send } = await simulate();
  expect((await send("GET /nodes/pve/tasks")).body).toEqual({ data: [] });
});

it("a task's log can be had as a file, but only whole", async () => {
  const { sim, send } = await simulate();
  const log = `GET /nodes/pve/tasks/${String(await sim.api("POST", "/nodes/pve/qemu", { vmid: 100 }))}/log`;
  expect(await send(log, { download: 1 })).toMatchObject({ status: 200, rawBody: "TASK OK\n" });
  expect((await send(log, { download: 1, start: 0 })).reason).toContain("cannot be used together");
});

it("a token's task is listed under its full ID while it runs, and in the cluster's list under its user", async () => {
  const { sim, send } = await simulate({ speed: 0 });
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100 });
  await sim.locks.holdFile(100);
  const token = sim.access.addToken({ "/vms": ["VM.PowerMgmt"] });
  await send("POST /nodes/pve/qemu/100/status/start", {}, withToken(token));

  const [user = "", tokenid] = token.split(/[!=]/);
  expect(await sim.api("GET", "/nodes/pve/tasks", { source: "active" })).toMatchObject([
    { user: `${user}!${tokenid}`, saved: "0" },
  ]);
  expect(await sim.api("GET", "/cluster/tasks")).toMatchObject([{ user, tokenid }, { type: "qmcreate" }]);
  expect((await send("GET /cluster/tasks", {}, withToken(token))).body).toEqual({ data: [] });
});
