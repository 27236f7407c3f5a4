import { describe, expect, it } from "vitest";
import { Clock } from "./clock.js";
import { FileLocks } from "./locks.js";

describe("the clock", () => {
  it("fires timers in order when advanced, those set on the way included", async () => {
    const clock = new Clock(0);
    const start = clock.now();
    const fired: number[] = [];
    const note = () => void fired.push(Math.round(clock.now() - start));
    clock.after(300, note);
    clock.after(900, note);
    clock.after(200, note)();
    void clock.sleep(100).then(() => clock.sleep(100).then(note));
    await clock.advance(500);
    expect(fired).toEqual([200, 300]);
    expect(clock.now() - start).toBeCloseTo(500, 1);
  });

  it("at infinite speed jumps over waits, but not to timers that nobody waits for", async () => {
    const clock = new Clock(Infinity);
    const fired: string[] = [];
    clock.after(60_000, () => fired.push("on the way"));
    clock.after(7_200_000, () => fired.push("beyond"));
    await clock.sleep(3_600_000);
    await clock.advance(0);
    expect(fired).toEqual(["on the way"]);
    clock.stop();
  });

  it.each([-1, NaN])("refuses the speed %s", (speed) => {
    expect(() => new Clock(speed)).toThrow("must be 0 or more");
  });
});

describe("a lock file", () => {
  it("goes to the next in line, and never to one who gave up", async () => {
    const clock = new Clock(0);
    const locks = new FileLocks(clock);
    const order: string[] = [];
    const release = await locks.acquire("/a");
    const impatient = locks.with("/a", () => order.push("impatient"), { timeout: 1000 }).catch(String);
    const patient = locks.with("/a", () => order.push("patient"));
    await clock.advance(2000);
    release();
    await patient;
    expect(await impatient).toContain("can't lock file '/a' - got timeout");
    expect(order).toEqual(["patient"]);
  });

  it("is shared among readers only", async () => {
    const locks = new FileLocks(new Clock(Infinity));
    await locks.acquire("/a", { shared: true });
    await locks.acquire("/a", { shared: true });
    await expect(locks.acquire("/a")).rejects.toThrow("got timeout");
  });
});
