import { expect, test } from "vitest";
import { cluster, countCalls, launched } from "./setup.js";

/** How many polls a task takes depends on the clock. */
function withoutPolls({ "GET /nodes/*/tasks/*/status": _, ...calls }: Record<string, number>) {
  return calls;
}

test("a VM's create, growth and destroy list no storage's disks", async () => {
  const sim = await cluster();
  const vm = (await launched(sim)).core.resource("proxmox_vm");
  const disk = { datastore_id: "local-lvm", import_from: "local:import/disk.qcow2" };
  await vm.apply({ node_name: "pve", disk: { scsi0: { ...disk, size: "1" } } });
  await vm.apply({ node_name: "pve", disk: { scsi0: { ...disk, size: "2" } } });
  await vm.destroy();

  expect(sim.requests.all("PUT */resize")).toHaveLength(2);
  const listings = sim.requests.all("GET */content");
  expect(
    listings.filter(({ params }) => params.vmid === undefined && (params.content ?? "images") === "images"),
  ).toEqual([]);
});

test("a clone that is set up and started takes three writes", async () => {
  const sim = await cluster();
  sim.seed.vm(9000, { name: "template", template: 1, scsi0: "local-lvm:base-9000-disk-0,size=1G" });
  const vm = (await launched(sim)).core.resource("proxmox_cloned_vm");
  await vm.apply({
    node_name: "pve",
    name: "clone",
    clone: { source_vm_id: 9000 },
    power_state: "running",
    cpu: { cores: 2 },
    memory: { size: 2048 },
  });
  expect(withoutPolls(countCalls(sim))).toEqual({
    "GET /access/permissions": 1,
    "GET /cluster/resources": 1,
    "GET /cluster/nextid": 1,
    "GET /nodes": 1,
    // The template for the plan's checks and for the clone, and the clone after each write.
    "GET /nodes/*/qemu/*/pending": 5,
    "POST /nodes/*/qemu/*/clone": 1,
    "PUT /nodes/*/qemu/*/config": 1,
    "POST /nodes/*/qemu/*/status/start": 1,
  });
});

test("parallel clones find their template in one list", async () => {
  const sim = await cluster();
  sim.seed.vm(9000, { name: "template", template: 1 });
  const { core } = await launched(sim);
  const config = { node_name: "pve", clone: { source_vm_id: 9000 } };
  // No clone may end, and drop the shared list, before all have begun. Their plans share one more read.
  sim.requests.before({ when: "POST */clone", times: 5 }, () =>
    expect.poll(() => sim.requests.all("GET */9000/pending")).toHaveLength(6),
  );
  await Promise.all(Array.from({ length: 5 }, () => core.resource("proxmox_cloned_vm").apply(config)));
  expect(countCalls(sim)["GET /cluster/resources"]).toBe(1);
});
