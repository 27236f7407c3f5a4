import { describe, expect, it } from "vitest";
import { dataOf, simulate } from "./harness.js";

const config = "/nodes/pve/qemu/100/config";

async function withVm(options = {}) {
  const harness = await simulate(options);
  harness.sim.seed.vms(1);
  return { ...harness, cores: () => harness.sim.vms.get(100).config.cores };
}

describe("the request log", () => {
  it("holds what clients sent and got, and nothing that the test did itself", async () => {
    const { sim, send } = await withVm();
    await send(`PUT ${config}`, { cores: 2 });
    await sim.api("PUT", config, { cores: 3 });
    await send("GET /nodes/pve/qemu/999/config");
    expect(sim.requests.all()).toMatchObject([
      { method: "PUT", path: config, params: { cores: "2" }, caller: "root@pam!tf", status: 200, bytes: 13 },
      { method: "GET", status: 500 },
    ]);
    expect(sim.requests.writes()).toHaveLength(1);
    expect(sim.requests.all("GET */config")).toHaveLength(1);
    expect(sim.requests.all("GET /nodes")).toEqual([]);
  });
});

describe("hooks", () => {
  it("edit a VM between a client's read and its write", async () => {
    const { sim, send } = await withVm();
    sim.requests.before({ when: "PUT */config" }, () => sim.api("PUT", config, { name: "theirs" }));
    const { digest } = dataOf(await send(`GET ${config}`)) as { digest: string };
    expect((await send(`PUT ${config}`, { cores: 2, digest })).reason).toContain("checksum mismatch");
  });

  it("run after the nth match, as often as asked", async () => {
    const { sim, send, cores } = await withVm();
    const seen: unknown[] = [];
    const hook = sim.requests.after({ when: /^PUT/, nth: 2, times: 2 }, () => seen.push(cores()));
    for (const count of [2, 3, 4, 5]) await send(`PUT ${config}`, { cores: count });
    expect([seen, hook.hits]).toEqual([["3", "4"], 2]);
  });

  it("do not lose their errors", async () => {
    const { sim, send } = await withVm();
    sim.requests.before({}, () => Promise.reject(new Error("from the hook")));
    await send("GET /version");
    await expect(sim.close()).rejects.toThrow("from the hook");
  });
});

describe("faults", () => {
  it.each([
    ["refused", "cut", "1"],
    ["reset", "cut", "1"],
    ["dropped-answer", "cut", "2"],
    ["timeout", 596, "2"],
    ["lock-timeout", 500, "1"],
    ["node-down", 595, "1"],
    [{ kind: "answer", status: 502, reason: "Bad Gateway", body: "<html>" }, 502, "1"],
  ] as const)("%j hits the second request alone", async (fault, outcome, coresAfter) => {
    const { sim, send, cores } = await withVm();
    const armed = sim.faults.inject(fault, { nth: 2 });
    expect((await send(`GET ${config}`)).status).toBe(200);
    const status = await send(`PUT ${config}`, { cores: 2 }).then(
      ({ status }) => status,
      () => "cut",
    );
    expect([status, cores(), armed.hits]).toEqual([outcome, coresAfter, 1]);
    expect(sim.requests.all()).toHaveLength(fault === "refused" ? 1 : 2);
    expect((await send(`PUT ${config}`, { cores: 3 })).status).toBe(200);
  });

  it("let a change complete some time after its 596", async () => {
    const { sim, send, cores } = await withVm({ speed: 0 });
    sim.faults.inject({ kind: "timeout", completesAfter: 5000 });
    expect([(await send(`PUT ${config}`, { cores: 2 })).status, cores()]).toEqual([596, "1"]);
    await sim.clock.advance(5000);
    expect(cores()).toBe("2");
  });

  it.each([
    ["lock-timeout", "can't lock file '/var/lock/qemu-server/lock-100.conf' - got timeout"],
    [{ kind: "failed-task", message: "out of space" }, "out of space"],
  ] as const)("%j reaches the task of its request and no other", async (fault, exitStatus) => {
    const { sim, send } = await withVm();
    sim.timing.tasks = { resize: 1000 };
    sim.faults.inject(fault, { when: ({ params }) => params.size === "+2G" });
    await Promise.all(["+1G", "+2G"].map((size) => send("PUT /nodes/pve/qemu/100/resize", { disk: "scsi0", size })));
    await sim.tasks.idle();
    expect(
      sim.tasks
        .all("resize")
        .map((task) => task.exitStatus)
        .sort(),
    ).toEqual(["OK", exitStatus]);
    expect(sim.volumes.of(100, "scsi0")?.size).toBe(9 * 1024 ** 3);
  });

  it("count no hit where there is nothing to spoil", async () => {
    const { sim, send } = await withVm();
    const armed = sim.faults.inject("failed-task");
    await send(`GET ${config}`);
    await sim.api("POST", "/nodes/pve/qemu/100/status/start");
    expect(armed.hits).toBe(0);
  });

  it("expire a ticket", async () => {
    const { sim, send } = await withVm();
    const login = await send("POST /access/ticket", { username: sim.username, password: sim.password }, {});
    const cookie = { Cookie: `PVEAuthCookie=${(dataOf(login) as { ticket: string }).ticket}` };
    sim.faults.inject("expired-ticket", { nth: 2 });
    const statuses = [(await send("GET /version", {}, cookie)).status, (await send("GET /version", {}, cookie)).status];
    expect(statuses).toEqual([200, 401]);
  });

  it("fail tasks by type", async () => {
    const { sim } = await withVm();
    sim.tasks.fail("qmstart", "no memory");
    await expect(sim.api("POST", "/nodes/pve/qemu/100/status/start")).rejects.toThrow("no memory");
    await sim.api("POST", "/nodes/pve/qemu/100/status/start");
    expect(sim.vms.get(100).status).toBe("running");
  });

  it("refuse an aim that cannot hit", async () => {
    const { sim } = await withVm();
    expect(() => sim.faults.inject("refused", { when: "PUT *" })).toThrow("only be aimed with nth");
    expect(() => sim.faults.inject("reset", { nth: 0 })).toThrow("counted from 1");
  });
});

describe("timing", () => {
  it("gives tasks their time by type, and says when they ended", async () => {
    const { sim, send } = await withVm({ speed: 0 });
    sim.timing.tasks = { qmclone: 2000 };
    await send("POST /nodes/pve/qemu/100/clone", { newid: 101 });
    await sim.clock.advance(1999);
    expect(sim.tasks.all()[0]?.endedAt).toBeUndefined();
    await sim.clock.advance(5000);
    const [{ startedAt = 0, endedAt = 0 } = {}] = sim.tasks.all("qmclone");
    expect(endedAt - startedAt).toBeCloseTo(2000);
  });

  it.each([
    [config, 20 + 2],
    ["/nodes/pve/qemu/100/status/current", 20 + 11.5],
    ["/nodes/pve/storage/local/content", 20 + 38 + 29 * 10],
  ])("adds latency and the measured cost to GET %s", async (path, expected) => {
    const { sim, send } = await simulate({ speed: 0 });
    sim.seed.vms(10);
    Object.assign(sim.timing, { latency: 20, costs: 1 });
    const answer = send(`GET ${path}`);
    await expect.poll(() => sim.requests.pending, { interval: 5, timeout: 30_000 }).toBe(1);
    await sim.clock.advance(1000);
    await answer;
    const [{ startedAt = 0, endedAt = 0 } = {}] = sim.requests.all();
    expect(endedAt - startedAt).toBeCloseTo(expected);
  });
});
