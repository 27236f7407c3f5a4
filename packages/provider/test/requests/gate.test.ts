import { expect, test, vi } from "vitest";
import { cluster, launched } from "./setup.js";

/** Seeded VMs with two disks on shared storage, imported and then edited ten at a time, as Terraform does. */
async function requestsToEdit(count: number, bystanders: number, edit: (disk) => object) {
  const sim = await cluster();
  const volume = (id: number, n: number) => `shared:${id}/vm-${id}-disk-${n}.raw,size=1G`;
  const config = (id: number) => ({ description: "Café: 100%\n\nours", scsi0: volume(id, 0), scsi1: volume(id, 1) });
  const ids = sim.seed.vms(count + bystanders, { config }).slice(0, count);
  const { core } = await launched(sim);
  const vms = ids.map(() => core.resource("proxmox_vm"));
  await Promise.all(vms.map((vm, index) => vm.import(String(ids[index]))));
  const { load } = await launched(sim);

  // The look is shared for some seconds, and a slow machine must not change the count.
  const now = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  const disk = { datastore_id: "shared", size: "1G" };
  const work = async () => {
    for (let vm; (vm = vms.pop());) await load(vm).apply({ node_name: "pve", ...edit(disk) });
  };
  await Promise.all(Array.from({ length: 10 }, work)).finally(() => now.mockRestore());
  return { sim, others: (id: number) => sim.requests.all(`GET */${id}/*`).length };
}

test("moves share one look at the other guests", async () => {
  const { sim, others } = await requestsToEdit(20, 1, (disk) => ({
    disk: { scsi0: disk, scsi1: { ...disk, datastore_id: "data" } },
  }));
  expect([sim.requests.all("POST */move_disk").length, others(120)]).toEqual([20, 1]);
  expect(sim.requests.all().length).toBeLessThan(20 * 20);
});

test("freeing 30 disks beside 200 VMs takes under 600 requests", async () => {
  const { sim, others } = await requestsToEdit(30, 200, (disk) => ({
    disk: { scsi0: disk },
    delete_removed_disks: true,
  }));
  expect([sim.volumes.all().filter(({ volid }) => volid.includes("-disk-")).length, others(300)]).toEqual([430, 1]);
  expect(sim.requests.all().length).toBeLessThan(600);
});
