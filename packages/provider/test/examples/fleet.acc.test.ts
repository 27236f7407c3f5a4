import { expect, onTestFinished, test } from "vitest";
import { providerConfig, startCluster } from "../support/cluster.js";
import { block, Raw, terraform } from "../support/terraform.js";

test("two runs at once each make fifty clones of one template, with no IDs given @simulator", async () => {
  const sim = await startCluster({ speed: 1 });
  onTestFinished(() => sim.close());
  sim.timing.tasks = { qmclone: 100 };
  await sim.api("POST", "/nodes/pve/qemu", {
    vmid: 105,
    template: 1,
    scsi0: "local-lvm:1",
    net0: "virtio,bridge=vmbr0",
  });
  sim.seed.container(110);

  const runs = await Promise.all(
    ["a", "b"].map(async (run) => {
      const tf = await terraform(providerConfig(sim), { launched: true });
      const clone = {
        count: 50,
        node_name: "pve",
        name: new Raw(`"${run}-\${count.index}"`),
        clone: { source_vm_id: 105 },
        power_state: "stopped",
      };
      tf.write(block('resource "proxmox_cloned_vm" "fleet"', clone));
      return tf;
    }),
  );
  const states = await Promise.all(runs.map(async (tf) => (await tf.apply()).state));

  const clones = states.flatMap((state) => Object.keys(state.resources).map((address) => state.values(address)));
  expect(new Set(clones.map(({ id }) => id)).size).toBe(100);
  expect(clones.map(({ id }) => sim.vms.get(id).config.name)).toEqual(clones.map(({ name }) => name));
  expect(sim.vms.ids()).toHaveLength(101);
  // The runs did compete for IDs.
  expect(sim.requests.all("POST */clone").length).toBeGreaterThan(100);
  await runs[0].expectEmptyPlan();
});
