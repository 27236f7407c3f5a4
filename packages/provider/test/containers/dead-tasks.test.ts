import { expect, test } from "vitest";
import { manage, say } from "../lifecycle/setup.js";
import { mount, withContainer } from "./setup.js";

test("a move that dies in a restart fails at once, names its lock, and the next apply starts the container", async () => {
  const { sim, ct, stored } = await withContainer({ mount_point: { mp0: mount("/a") }, reboot_after_update: true });
  sim.requests.before({ when: "POST */move_volume" }, () => sim.faults.inject("dead-worker"));
  const failure = await ct.apply({ mount_point: { mp0: mount("/a", 1, { datastore_id: "zfs" }) } }).catch((e) => e);
  expect(failure.diagnostics.map(say)).toEqual(
    expect.arrayContaining([expect.stringMatching(/container 100 is stopped.*"pct unlock 100"/)]),
  );

  sim.containers.edit(100, { lock: null });
  await ct.apply();
  expect([stored().status, stored().config.mp0]).toEqual(["running", expect.stringMatching(/^zfs:/)]);
});

test("a clone whose source a dead clone has left locked says how to unlock that", async () => {
  const { sim, world } = await withContainer({ power_state: "stopped" });
  const copy = manage(world, { clone: { source_vm_id: 100 }, timeouts: { create: "1s" } }, "proxmox_cloned_container");
  sim.containers.edit(100, { lock: "disk" });
  expect(await copy.failed()).toEqual([expect.stringContaining('"pct unlock 100"')]);
});
