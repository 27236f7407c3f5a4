import type { Simulator } from "@terramox/pve-simulator";
import { describe, expect, onTestFinished, test } from "vitest";
import { providerConfig, startCluster } from "../support/cluster.js";
import { block, terraform } from "../support/terraform.js";

const PASSWORD = "guest-secret";
const disk = { datastore_id: "local-lvm", size: 1 };
const web = {
  node_name: "pve",
  name: "web",
  disk: { scsi0: disk },
  initialization: { datastore_id: "data", user_account: { password: PASSWORD } },
};
const config = (changes = {}) => block('resource "proxmox_vm" "web"', { ...web, ...changes });

async function launch() {
  const sim = await startCluster();
  onTestFinished(() => sim.close());
  return { sim, tf: await terraform(providerConfig(sim, "root"), { launched: true, audited: sim }) };
}

/** Resolves once Proxmox has begun a task that goes on until `finish` is called. */
function stall(sim: Simulator, when: string, task: string) {
  sim.clock.speed = 1;
  sim.timing.tasks = { [task]: 3_600_000 };
  const begun = new Promise((resolve) => sim.requests.after({ when }, resolve));
  function finish() {
    sim.timing.tasks = {};
    sim.clock.speed = Infinity;
    return sim.tasks.idle();
  }
  return { begun, finish };
}

describe("@simulator", () => {
  test("Ctrl-C in a create and in a disk's move loses nothing, and the trace shows no secret", async () => {
    const { sim, tf } = await launch();
    tf.write(config());
    sim.faults.inject("dropped-answer", { when: "POST */qemu" });
    const start = stall(sim, "POST */status/start", "qmstart");
    const created = await tf.apply({ interruptOn: start.begun, allowFailure: true, log: "trace" });
    expect(created.ok).toBe(false);
    expect(tf.state().resources["proxmox_vm.web"].tainted).toBe(true);
    expect(created.log).toContain("/nodes/pve/qemu");
    for (const secret of [PASSWORD, sim.password, "PVE:root@pam:"])
      expect((created.log + created.stdout + created.stderr).includes(secret), secret).toBe(false);
    await start.finish();
    expect((await tf.apply()).actions).toEqual({ "proxmox_vm.web": "replace" });
    expect(sim.vms.ids()).toEqual([101]);

    const { identity } = sim.volumes.of(101, "scsi0");
    tf.write(config({ name: "moved", disk: { scsi0: { ...disk, datastore_id: "data" } } }));
    const move = stall(sim, "POST */move_disk", "qmmove");
    expect((await tf.apply({ interruptOn: move.begun, allowFailure: true })).ok).toBe(false);
    await move.finish();
    expect((await tf.apply()).actions).toEqual({ "proxmox_vm.web": "update" });
    expect(sim.volumes.of(101, "scsi0")).toMatchObject({ identity, volid: expect.stringMatching(/^data:/) });
    expect(sim.vms.get(101).config.name).toBe("moved");
    await tf.expectEmptyPlan();
  });

  test("kill -9 in a create leaves a VM outside the state, which an import takes in", async () => {
    const { sim, tf } = await launch();
    tf.write(config());
    const start = stall(sim, "POST */status/start", "qmstart");
    await tf.apply({ interruptOn: start.begun, interruptWith: "SIGKILL", allowFailure: true });
    await start.finish();
    const { identity } = sim.volumes.of(100, "scsi0");

    await tf.import("proxmox_vm.web", "100");
    await tf.apply();
    await tf.expectEmptyPlan();
    expect([sim.vms.ids(), sim.volumes.of(100, "scsi0").identity]).toEqual([[100], identity]);
  });
});
